name: The target accepts an event, and its reply is lost
covers: [CONSUMER-NEVER-TWICE]
complaints:
  - The target got the same event twice after a timeout
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, cut: reset, phase: after}
  - publish: {channel: /event/Order__e, fields: {Ref__c: unconfirmed}, as: unconfirmed}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: 3}}
  - restart: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: last}, as: last}
  - expect: {fates: {delivered: 4}}

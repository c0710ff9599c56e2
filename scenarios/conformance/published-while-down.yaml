name: Events are published while the consumer is stopped, and while it is dead
covers: [CONSUMER-RESUMES-AFTER-RESTART]
complaints:
  - Events that were published during a deployment or restart are missing
  - We want to replay the messages that the process missed while it was stopped
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}, as: before, count: 2}
  - expect: {fates: {delivered: 2}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: whileStopped}, as: whileStopped, count: 2}
  - start: {}
  - expect: {fates: {delivered: 4}}
  - kill: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: whileDead}, as: whileDead, count: 2}
  - start: {}
  - expect: {fates: {delivered: 6}}

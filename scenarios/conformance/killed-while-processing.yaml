name: The consumer dies while the target is working on an event
covers: [CONSUMER-SAVES-AFTER-PROCESSING]
complaints:
  - The process crashed or was killed, and the event in progress was lost
cause: >-
  An event is missing after a crash or redeployment: its position was saved on receipt, before the flow had
  finished.
remedy: Use a Salesforce-managed subscription, which commits only what has been processed.
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: interrupted}, as: interrupted}
  - expect: {requests: {target: {$gte: 2}}}
  - kill: {}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [first, after], dropped: [interrupted]}}

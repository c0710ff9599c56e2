name: The target cannot be reached for a quarter of an hour
covers: [CONSUMER-OUTLASTS-THE-TARGET]
tags: [slow]
complaints:
  - Our own consumer gave up on events after a few tries while the backend was being deployed
  - Our consumer retries an error status, but logs a connection error and goes on to the next event
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, cut: reset, for: 1h}
  - publish: {channel: /event/Order__e, fields: {Ref__c: during}, as: during}
  - wait: 15m
  - heal: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [first, after], dropped: [during]}, within: 15m}

name: Topic - Subscribe listens all the time, on one subscription
covers: [REPLAY-CONTINUOUS]
complaints:
  - Does a subscription need a schedule?
sender:
  eventType: platform-event
  channelName: /event/Order__e
  subscriptionMechanism: every-node
steps:
  - start: {}
  - wait: 1h
  - publish: {channel: /event/Order__e, as: later, fields: {Ref__c: later}}
  - expect: {fates: {delivered: [later]}, runs: 0, journal: {subscribed: 1}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

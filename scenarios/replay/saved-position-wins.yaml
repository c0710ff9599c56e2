name: After a restart the saved position wins over the configured one
covers: [REPLAY-SAVED-WINS]
complaints:
  - We changed the replay setting to Earliest or a custom ID, and nothing is replayed
remedy: Set subscriptionBehaviourOnReset to configured-value for one start.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: earliest
steps:
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - start: {}
  - kill: {}
  - publish: {channel: /event/Order__e, as: meanwhile, fields: {Ref__c: meanwhile}}
  - start: {}
  - expect:
      fates: {delivered: [first, meanwhile], duplicated: 0}
      positions: {saved: meanwhile}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

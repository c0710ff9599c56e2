name: Replay from the configured value resets the position at a start, and not at a reconnect
covers: [REPLAY-RESET-ONCE]
complaints:
  - Each restart or redeployment replays all retained events
remedy: Set subscriptionBehaviourOnReset to saved-position.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  subscriptionBehaviourOnReset: configured-value
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - fault: {at: "${connection}", cut: reset}
  - publish: {channel: /event/Order__e, as: reconnecting, fields: {Ref__c: reconnecting}}
  - wait: 10s
  - expect: {fates: {delivered: [first, reconnecting]}}

  - stop: {}
  - publish: {channel: /event/Order__e, as: stopped, fields: {Ref__c: stopped}}
  - start: {}
  - expect: {fates: {skipped: [stopped]}, positions: {saved: null}}
cases:
  pubsub: {vars: {connection: pubsub.stream}}
  cometd: {vars: {connection: cometd.poll}, sender: {transport: cometd}}

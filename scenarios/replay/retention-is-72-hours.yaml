name: No replay brings back an event after 72 hours
covers: [REPLAY-RETENTION]
complaints:
  - Events from last week cannot be replayed, even from Earliest
remedy: Reconcile the records with a query.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: earliest
steps:
  - start: {}
  - stop: {}
  - publish: {channel: /event/Order__e, as: friday, fields: {Ref__c: friday}}
  - advance: 2h
  - publish: {channel: /event/Order__e, as: later, fields: {Ref__c: later}}
  - advance: 71h
  - start: {}
  - expect: {fates: {expired: [friday], delivered: [later]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

name: The saved replay ID has expired
covers: [CONSUMER-GIVES-UP-STALE-ID]
tags: [expired-replay-retry-loop, expired-replay-id-silent]
complaints:
  - After a long downtime the consumer cannot subscribe, and retries forever
cause: Events are missing after a stop of more than 72 hours, because Salesforce no longer has them.
remedy: Reconcile the records with a query; no replay brings them back.
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
mustHappen:
  the org refused a replay ID that the consumer had saved: {refused: {replayId: {$absent: false}}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}, as: before, count: 2}
  - expect: {fates: {delivered: 2}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: tooOld}, as: tooOld}
  - advance: 73h
  - start: {}
  - wait: 1m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [before, after], expired: [tooOld]}}

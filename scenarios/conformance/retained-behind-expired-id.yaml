name: Events are still retained when the saved replay ID has expired
covers: [CONSUMER-FALLS-BACK-TO-EARLIEST]
complaints:
  - After a long downtime even the recent events are skipped
cause: >-
  Changes are missing after a long stop: the saved replay ID had expired, and the Latest fallback skipped
  the events that were still retained.
remedy: Set Replay Preset for Invalid Replay ID to Earliest.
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
  - advance: 48h
  - publish: {channel: /event/Order__e, fields: {Ref__c: retained}, as: retained, count: 2}
  - advance: 25h
  - start: {}
  - wait: 1m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [before, after], skipped: [retained]}}

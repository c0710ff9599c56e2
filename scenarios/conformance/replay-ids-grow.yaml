name: Replay IDs grow from eight bytes to ten
covers: [CONSUMER-OPAQUE-REPLAY-IDS]
tags: [replay-id-longer-than-eight-bytes, replay-id-sent-as-text]
features: [pubsub]
complaints:
  - The consumer throws on a replay ID that is longer than eight bytes
org: {extends: default, replayIds: {width: 8}}
sender: {eventType: platform-event, channelName: /event/Order__e}
mustHappen:
  the consumer resumed from a replay ID: {subscribed: {from: custom}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - define: {replayIds: {width: 10}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: longer}, as: longer}
  - expect: {fates: {delivered: 2}}
  - fault: {at: pubsub.stream, error: service.unavailable}
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {delivered: 3}}

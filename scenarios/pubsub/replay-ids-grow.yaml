name: Replay IDs grow from eight bytes to ten in the middle of a run
tags: [replay-id-longer-than-eight-bytes]
covers: [CONSUMER-OPAQUE-REPLAY-IDS]
complaints:
  - The replay ID no longer fits into a 64-bit integer
remedy: Store replay IDs as bytes of any length.
org: {extends: default, replayIds: {width: 8}}
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: short}}
  - define: {replayIds: {width: 10}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: long}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: while stopped}}
  - start: {}
  - expect: {errors: 0, fates: {delivered: 3}}

name: Without safeguards, only an event moves the saved position, which therefore expires on a quiet topic
covers: [REPLAY-SAVED-ON-RECEIPT]
complaints:
  - After some days without events, a restart finds its replay ID invalid
remedy: Turn on safeguards, or fall back to Earliest.
sender: {channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: old, fields: {Ref__c: long ago}}
  - advance: 80h
  - wait: 5m
  - stop: {}
  - publish: {channel: /event/Order__e, as: missed, fields: {Ref__c: while stopped}}
  - start: {}
  - expect: {errors: [{type: replay}], fates: {delivered: [old], skipped: [missed]}}

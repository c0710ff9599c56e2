name: After falling back to Latest, a restart before the next event skips nothing more
covers: [REPLAY-LATEST-ANCHOR]
complaints: [Orders keep going missing between runs since the replay ID expired]
sender: {channelName: /event/Order__e, replayIdApproach: earliest, replayPresetForInvalidReplayId: latest, safeguards: true}
steps:
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - start: {}
  - stop: {}
  - advance: 73h
  - publish: {channel: /event/Order__e, as: jumped, fields: {Ref__c: jumped}}
  - start: {}
  - stop: {}
  - publish: {channel: /event/Order__e, as: between, fields: {Ref__c: between}}
  - start: {}
  - expect: {errors: [{type: replay}], fates: {delivered: [first, between], skipped: [jumped]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

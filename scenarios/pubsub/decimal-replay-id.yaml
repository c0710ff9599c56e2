name: A replay ID known from CometD is typed in as a number, and sent as bytes
tags: [replay-id-sent-as-text]
covers: [CONSUMER-OPAQUE-REPLAY-IDS]
complaints:
  - We moved from CometD to Pub/Sub, and want to go on from a numeric replay ID
sender: {eventType: platform-event, channelName: /event/Order__e, replayIdApproach: custom, replayId: 487259}
steps:
  - emit: {channel: /event/Order__e, replayId: 487259, fields: {Ref__c: known}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: next}}
  - start: {}
  - expect:
      errors: 0
      target: [{data: {payload: {Ref__c: next}}}]

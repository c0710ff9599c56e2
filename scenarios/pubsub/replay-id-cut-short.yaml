name: A replay ID that has lost its last byte is refused, and not taken for a position nearby
covers: [CONSUMER-OPAQUE-REPLAY-IDS]
complaints:
  - The replay ID that we keep in a database column is rejected
symptom: The Replay ID validation failed. Ensure that the Replay ID is valid.
cause: The ID was kept in a column or buffer that is too short for it.
remedy: Store the replay ID whole, as bytes of any length.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: custom
  replayId: base64:AAAAAAAHbw== # the first seven bytes of 487259
steps:
  - emit: {channel: /event/Order__e, replayId: 487000, fields: {Ref__c: earlier}}
  - emit: {channel: /event/Order__e, replayId: 487259, fields: {Ref__c: known}}
  - emit: {channel: /event/Order__e, replayId: 488000, fields: {Ref__c: later}}
  - start: {}
  - expect: {errors: [{type: replay}], target: 0}

name: The digits of a fresh replay ID, sent as text, are refused as corrupted
tags: [replay-id-sent-as-text]
covers: [CONSUMER-OPAQUE-REPLAY-IDS]
complaints:
  - A replay ID from minutes ago is rejected as invalid
symptom: The Replay ID validation failed. Ensure that the Replay ID is valid.
cause: Pub/Sub wants the position as eight big-endian bytes, and was sent its decimal digits.
remedy: Send back the bytes that came with the event, or convert the number to that form.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: custom
  replayId: base64:NDg3MjU5 # the text "487259"
steps:
  - emit: {channel: /event/Order__e, replayId: 487259, fields: {Ref__c: known}}
  - start: {}
  - expect: {errors: [{type: replay}], target: 0}

name: A PushTopic position is 25 hours old, so the subscribe fails inside an HTTP 200
tags: [expired-replay-id-silent]
covers: [COMETD-RETENTION]
complaints:
  - After a day offline the PushTopic delivers nothing, although the client is connected
symptom: you provided was invalid
cause: PushTopic and generic events are kept for 24 hours, and a replay ID must belong to a retained event.
remedy: Fall back to Earliest, and reconcile whatever changed more than a day ago.
sender: {eventType: push-topic, channelName: /topic/Account, replayPresetForInvalidReplayId: earliest}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Friday}}
  - stop: {}
  - create: {object: Account, fields: {Name: Saturday}, as: saturday}
  - advance: 25h
  - create: {object: Account, fields: {Name: Sunday}}
  - start: {}
  - wait: 1m
  - expect:
      errors: [{type: replay}]
      target: [{data: {sobject: {Name: Friday}}}, {data: {sobject: {Name: Sunday}}}]
      fates: {delivered: 2, expired: [saturday]}

name: The org is too busy for three subscribes, and the sender waits longer each time
tags: [subscribe-too-busy]
covers: [CONSUMER-RETRIES-SUBSCRIBING]
complaints:
  - Subscribing fails now and then because the server is busy
symptom: "503::Server is too busy"
cause: Salesforce is overloaded. The reason is in ext.sfdc.failureReason, not in `error`.
remedy: Retry with growing pauses, from the same position.
sender: {eventType: generic, channelName: /u/notes, replayIdApproach: earliest}
steps:
  - publish: {channel: /u/notes, payload: waiting}
  - fault: {at: cometd.subscribe, error: server-too-busy, times: 3}
  - start: {}
  - wait: 1m
  - expect:
      target: [{data: {payload: waiting}}]
      requests:
        oauth.token: 1
        cometd.subscribe: {count: 4, gaps: [{$gte: 500ms}, {$gte: 1s}, {$gte: 2s}]}

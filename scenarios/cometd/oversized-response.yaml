name: A backlog is larger than Max Buffer Size, and arrives once the buffer is raised
tags: [oversized-connect-response]
covers: [COMETD-BUFFER-LOSES-NOTHING]
complaints:
  - After a mass change or a backlog the channel is stuck, and the buffering capacity is exceeded
symptom: Max Buffer Size
cause: Salesforce puts a whole backlog into one connect response.
remedy: Raise Max Buffer Size. The position has not moved, so the events are replayed.
sender: {eventType: generic, channelName: /u/notes, maxBufferSize: 2000}
steps:
  - start: {}
  - publish: {channel: /u/notes, payload: first, as: first}
  - stop: {}
  - publish: {channel: /u/notes, payload: "note ${n}", count: 50}
  - start: {}
  - wait: 10s
  - expect:
      target: 1
      positions: {saved: first}
  - stop: {}
  - start: {maxBufferSize: 10485760}
  - expect:
      fates: {delivered: 51}

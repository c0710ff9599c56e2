name: A connected client's token never idles out
covers: [COMETD-IDLE-TOKEN]
complaints:
  - Does the session time out while a streaming client stays connected?
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - advance: 10h
  - publish: {channel: /u/notes, payload: still here}
  - expect:
      target: 1
      errors: 0
      requests: {oauth.token: 1}

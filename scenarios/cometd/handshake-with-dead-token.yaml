name: The token lapses between two polls, so the handshake is denied once
tags: [handshake-with-dead-token]
covers: [COMETD-IDLE-TOKEN]
complaints:
  - After some idle hours every reconnect fails with 403::Handshake denied, until we restart
symptom: "401::Authentication invalid"
cause: A token idles out after two hours. The handshake says only 403, with the 401 in ext.sfdc.failureReason.
remedy: Read failureReason, and get a new token before the next handshake.
sender: {eventType: generic, channelName: /u/notes, operation: polling, pollWaitTime: 5s}
steps:
  - start: {}
  - trigger: {}
  - publish: {channel: /u/notes, payload: first}
  - wait: 10s
  - advance: 3h
  - publish: {channel: /u/notes, payload: second}
  - trigger: {}
  - wait: 10s
  - expect:
      fates: {delivered: 2}
      requests: {oauth.token: 2}
      journal: {refused: [{point: cometd.handshake, status: 401}]}

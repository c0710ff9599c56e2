name: A killed sender's client fills the only place until it times out
tags: [concurrent-client-limit]
covers: [COMETD-CLIENT-LIMIT]
complaints:
  - After a restart the client cannot connect for a while, with 403::Handshake denied
  - There are too many concurrent clients
symptom: "403::Organization concurrent user limit exceeded"
cause: A client that never disconnected counts against the limit for 40 seconds more.
remedy: Disconnect clients that you replace, and wait before trying again.
org: {extends: default, limits: {cometdClients: 1}}
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - publish: {channel: /u/notes, payload: first}
  - restart: {} # an orderly stop frees the place at once
  - expect: {target: 1, errors: 0}
  - kill: {}
  - publish: {channel: /u/notes, payload: second}
  - start: {}
  - wait: 30s
  - expect: {target: 0}
  - wait: 2m
  - expect:
      target: [{data: {payload: second}}]
      requests: {oauth.token: 3}

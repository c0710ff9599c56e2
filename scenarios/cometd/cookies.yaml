name: The sender returns its cookies, and recovers when a proxy strips them once
tags: [cookies-not-returned]
covers: [CONSUMER-EVERY-EVENT]
complaints:
  - The client handshakes again and again behind a proxy or load balancer
symptom: no BAYEUX_BROWSER cookie present
cause: Every request after the handshake must return the BAYEUX_BROWSER cookie.
remedy: Keep a cookie jar for the CometD client, and let cookies through any proxy.
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - fault:
      at: cometd.connect
      when: {headers: {cookie: {$contains: BAYEUX_BROWSER=}}}
      error: cookie-missing
  - publish: {channel: /u/notes, payload: first}
  - publish: {channel: /u/notes, payload: second}
  - wait: 1m
  - expect:
      fates: {delivered: 2}
      requests: {cometd.handshake: 2}

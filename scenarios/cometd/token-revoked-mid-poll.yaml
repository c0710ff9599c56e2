name: The token is revoked during a poll, and the sender signs in again despite the advice to stop
tags: [revoked-token-mid-poll, replay-map-emptied-on-reconnect]
covers: [CONSUMER-LOGS-IN-AGAIN]
complaints:
  - The client stops without a word after its session was ended or its token revoked
symptom: "401::Authentication invalid"
cause: The session was revoked. Salesforce then advises never to reconnect, and many clients stop without a word.
remedy: Sign in again, handshake, and subscribe from the position that you held before.
sender: {eventType: push-topic, channelName: /topic/Account}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Before}, as: before}
  - expire: sessions
  - create: {object: Account, fields: {Name: In the gap}}
  - wait: 1m
  - expect:
      fates: {delivered: 2}
      requests: {oauth.token: 2}
      journal:
        subscribed: [{from: latest}, {from: custom, replayId: "${before.replayId}"}]

name: After hours of quiet polling the org forgets the client, which handshakes and subscribes again
tags: [rehandshake-without-resubscribe]
covers: [CONSUMER-HANDSHAKES-AGAIN]
complaints:
  - Notifications stop after a few hours, and only a restart helps
  - The client looks connected and receives nothing
  - The Streaming API works for a while and then goes silent
  - Streaming events come only now and then, or not at all
symptom: "403::Unknown client"
cause: Salesforce drops healthy CometD clients every few hours, and a new client has no subscriptions.
remedy: Handshake again, then subscribe again from the last replay ID.
sender: {eventType: push-topic, channelName: /topic/Account}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Before}}
  - fault: {at: cometd.connect, error: unknown-client, after: 5}
  - wait: 15m
  - create: {object: Account, fields: {Name: After}}
  - expect:
      target: [{data: {sobject: {Name: Before}}}, {data: {sobject: {Name: After}}}]
      requests: {cometd.handshake: 2, cometd.subscribe: 2, oauth.token: 1}

name: Two failures close together leave one subscription
tags: [two-clients-after-reconnect]
covers: [CONSUMER-ONE-SUBSCRIPTION]
complaints:
  - Since a reconnect every event is received twice
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - fault: {at: cometd.poll, cut: reset}
  - fault: {at: cometd.connect, error: unknown-client}
  - wait: 2m
  - publish: {channel: /u/notes, payload: once}
  - expect:
      target: 1
      journal: {delivered: 1}

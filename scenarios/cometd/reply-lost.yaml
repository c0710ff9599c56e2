name: A reply with an event in it is lost on the way, and the event is replayed
covers: [CONSUMER-RECONNECTS]
complaints:
  - A response got lost on the network, and we fear that its event is gone
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - fault: {at: cometd.connect, cut: reset, phase: after}
  - publish: {channel: /u/notes, payload: first} # ends the poll that was held; the next one is doomed
  - publish: {channel: /u/notes, payload: second}
  - expect: {target: 1, journal: {delivered: 2}}
  - wait: 1m
  - expect:
      target: [{data: {payload: second}}]

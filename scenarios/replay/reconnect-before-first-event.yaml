name: A channel at Latest that reconnects before its first event misses nothing
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - A reconnect soon after the start loses events
sender: {channelName: "${channel}", safeguards: true}
steps:
  - create: {object: Account, fields: {Name: Before the start}}
  - start: {}
  - fault: {at: "${connection}", cut: reset}
  - create: {object: Account, fields: {Name: In the gap}}
  - expect: {target: 0}
  - wait: 10s
  - expect: {target: [{data: {"${record}": {Name: In the gap}}}], fates: {delivered: 1}}
cases:
  change events:
    vars: {channel: /data/AccountChangeEvent, connection: pubsub.stream, record: payload}
  change events on cometd:
    vars: {channel: /data/AccountChangeEvent, connection: cometd.poll, record: payload}
    sender: {transport: cometd}
  push topic:
    vars: {channel: /topic/Account, connection: cometd.poll, record: sobject}

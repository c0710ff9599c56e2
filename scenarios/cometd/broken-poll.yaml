name: A held poll ends badly, and nothing is lost
covers: [CONSUMER-RECONNECTS]
complaints:
  - The long poll breaks with a connection reset or a gateway error
sender: {eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - publish: {channel: /u/notes, payload: before}
  - fault: "${fault}"
  - publish: {channel: /u/notes, payload: during}
  - wait: 10m
  - expect: {fates: {delivered: 2}, errors: {$contains: {type: connection}}}
cases:
  the server disconnects: {vars: {fault: {at: cometd.poll, error: server-disconnect}}}
  the server is too busy: {vars: {fault: {at: cometd.poll, error: server-too-busy}}}
  a proxy times out: {vars: {fault: {at: cometd.poll, reply: {status: 504, body: <h1>Gateway Timeout</h1>}}}}
  the line goes dead: {vars: {fault: {at: cometd.poll, silence: true}}}
  the org is unreachable: {vars: {fault: {at: cometd.poll, cut: refuse, for: 2m}}}

name: The pauses between attempts double up to a minute, and start again after a success
covers: [CONSUMER-PAUSES]
complaints:
  - Reconnecting takes up to a minute after an outage, because of the backoff
sender:
  eventType: platform-event
  channelName: /event/Order__e
  safeguards: true
steps:
  - fault: {at: "${subscribe}", error: SERVER_UNAVAILABLE, times: 8}
  - start: {}
  - wait: 5m
  - expect: {requests: {"${subscribe}": {count: 9, gaps: [1s, 2s, 4s, 8s, 16s, 32s, 1m, 1m]}}}
  - fault: {at: "${connection}", cut: reset}
  - publish: {channel: /event/Order__e, as: later, fields: {Ref__c: later}}
  - wait: 1s
  - expect: {fates: {delivered: [later]}}
cases:
  pubsub: {vars: {subscribe: pubsub.subscribe, connection: pubsub.stream}}
  cometd: {vars: {subscribe: cometd.subscribe, connection: cometd.poll}, sender: {transport: cometd}}

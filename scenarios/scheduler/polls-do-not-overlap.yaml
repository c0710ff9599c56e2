name: A firing is skipped while the last poll is still listening
covers: [SCHEDULER-ONE-AT-A-TIME]
complaints:
  - Some scheduled polls are skipped
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  pollWaitTime: 90000
  scheduler: {every: 1m}
steps:
  - start: {}
  - wait: 2m45s
  - expect: {runs: [{status: skipped}, {status: completed}], journal: {subscribed: 1}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

name: A retry gets what its process was called with
description: The flow transforms first and retries only the delivery, so the queue must hold the transformed body.
covers: [RETRY-CALLS-THE-CHILD-AGAIN]
complaints:
  - The retry uses the original payload, and not the mapped one
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow:
  steps: [{transform: customer-changes}, {call: deliver}]
  onError: [{enqueue: retry}]
  processes: {deliver: [{http: {}}]}
  queues: {retry: {call: deliver}}
steps:
  - start: {}
  - fault: {at: target, cut: reset}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - wait: 1m
  - expect:
      target: [{items: [{reference: "${elbtal}", operation: CREATE}]}]
      reconciled: Account

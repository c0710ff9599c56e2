name: A full queue refuses the message, which fails visibly
covers: [RETRY-VISIBLE]
complaints:
  - Messages fail because the retry queue has no room
symptom: QUEUE_FULL
cause: The waiting messages have used up the queue's storage.
remedy: Clear the trouble that keeps them waiting, or raise maxBytes; then send the failed message again.
sender: {https: /orders}
flow:
  steps: [{enqueue: later}]
  processes: {deliver: [{http: {}}]}
  queues:
    later: {call: deliver, maxBytes: 10}
steps:
  - start: {}
  - post: {path: /orders, body: order one, reply: {status: 200}}
  - post: {path: /orders, body: order two, reply: {status: 500, body: {code: QUEUE_FULL}}}
  - wait: 1m
  - post: {path: /orders, body: order two, reply: {status: 200}}
  - wait: 1m
  - expect: {target: [order one, order two], queues: {later: 0}}

name: The mock answers RECEIVED to an empty list of items, and to a body that is no list at all
covers: [TUTORIAL-RESPONSE-CHECK]
complaints:
  - The mock answers RECEIVED to whatever we send
sender: {https: /probe}
flow: forward
vars:
  received: {status: 200, body: {$exact: {status: RECEIVED, mock: true}}}
steps:
  - start: {}
  - post: {path: /probe, body: {items: []}, reply: "${received}"}
  - post: {path: /probe, body: not a change, reply: "${received}"}
  - expect: {target: [{$exact: {items: []}}, not a change]}

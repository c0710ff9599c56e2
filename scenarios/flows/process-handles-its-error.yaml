name: A process that handles its own error lets its caller go on
covers: [FLOW-PROCESSES]
complaints:
  - The flow carries on after an error in a local process
sender: {https: /orders}
flow:
  steps:
    - call: notify
    - http: {url: /orders}
  onError: [{mail: {to: support@example.com}}]
  processes:
    notify:
      steps: [{http: {url: /notify}}, {mail: {to: sales@example.com}}]
      onError: [{set: {body: "${original} (${error.code})"}}]
steps:
  - start: {}
  - fault: {at: target, when: {path: /notify}, reply: {status: 500}}
  - post: {path: /orders, body: order one, reply: {status: 200, body: {status: RECEIVED}}}
  - expect: {target: [order one (HTTP_500)], mail: 0, fates: {dropped: 1}} # /notify never got it

name: A flow's own mistake fails the message, and says what it was
covers: [FLOW-PROCESSES]
complaints:
  - Every message fails on an expression or a step of the flow
sender: {https: /orders}
cases:
  a missing value:
    flow: {steps: [{set: {body: "${body.referenze}"}}, {http: {}}]}
    vars: {error: "MISSING_VALUE: the message has nothing at"}
  a process that calls itself:
    flow: {steps: [{call: again}], processes: {again: [{call: again}]}}
    vars: {error: RECURSIVE_CALL}
  an unknown address:
    flow: {steps: [{call: "${body.reference}"}]}
    vars: {error: 'UNKNOWN_PROCESS: the flow has no process "A-1"'}
  an error in the error handler:
    flow: {steps: [{end: error}], onError: [{check: {body: {reference: A-2}}}]}
    vars: {error: "(while handling ERROR_END"}
steps:
  - start: {}
  - post: {path: /orders, body: {reference: A-1}, reply: {status: 500}}
  - expect:
      messages: [{status: failed, error: {text: {$contains: "${error}"}}}]
      target: 0

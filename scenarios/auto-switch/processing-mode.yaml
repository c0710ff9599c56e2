name: Processing Mode changes the reply, and not the tier
tags: [auto-switch]
covers: [AUTO-SWITCH-PROCESSING-MODE]
complaints:
  - The reply to an upload has no results for the records in asynchronous mode
org:
  extends: default
  skyvva: {SAP: {interfaces: {AccountContactAutoSwitch_IN: {integrateMaxSize: 2, processingMode: "${mode}"}}}}
sender: {https: /accounts}
flow: auto-switch
cases:
  asynchronous: {vars: {mode: asynchronous, answer: Accepted}}
  synchronous: {vars: {mode: synchronous, answer: Completed}}
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 2, contacts: 0}, reply: {body: {Status: "${answer}"}}}
  - post: {path: /accounts, generate: {accounts: 3, contacts: 0}, reply: {body: {Status: Accepted}}}
  - expect: {baskets: [{mode: Batch, records: 3}]}

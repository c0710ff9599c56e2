name: The channel's mode chooses the tier, not the interface's boxes
tags: [auto-switch]
covers: [AUTO-SWITCH-CHANNEL-MODE]
complaints:
  - We ticked batch or bulk mode on the interface, and the upload is still processed normally
org:
  extends: default
  skyvva:
    SAP:
      interfaces:
        AccountContactAutoSwitch_IN: {integrateMaxSize: 1, batchMaxSize: 2, useAutoSwitchMode: "${ticked}"}
sender: {https: /accounts}
flow:
  steps: [{skyvva: {integration: SAP, interface: AccountContactAutoSwitch_IN, mode: "${mode}"}}]
cases:
  Bulk works with the box empty: {vars: {mode: auto-switch, ticked: false, baskets: [{mode: Bulk}]}}
  Normal stays Normal with it ticked: {vars: {mode: normal, ticked: true, baskets: []}}
  Batch stays Batch with it ticked: {vars: {mode: batch, ticked: true, baskets: [{mode: Batch}]}}
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 3, contacts: 1}}
  - reprocess: {interface: AccountContactAutoSwitch_IN}
  - expect: {baskets: "${baskets}", records: {Account: 3, Contact: 3}}

name: Batch Package Size changes nothing, and Bulk has a size of its own
tags: [auto-switch]
covers: [AUTO-SWITCH-BULK-SIZE]
complaints:
  - The batch package size setting is ignored
org:
  extends: default
  skyvva:
    SAP:
      interfaces:
        AccountContactAutoSwitch_IN: {integrateMaxSize: 5, batchMaxSize: 25, batchPackageSize: 7, bulkPackageSize: 16}
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 25, contacts: 0}}
  - post: {path: /accounts, generate: {accounts: 26, contacts: 0}}
  - expect:
      baskets:
        - {mode: Batch, records: 20}
        - {mode: Batch, records: 5}
        - {mode: Bulk, records: 16}
        - {mode: Bulk, records: 10}

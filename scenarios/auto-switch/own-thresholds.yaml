name: An interface sets its own thresholds, and only Accounts count
description: Each Account brings ten Contacts, so every upload would be Bulk if children counted.
tags: [auto-switch]
covers: [AUTO-SWITCH-THRESHOLDS, AUTO-SWITCH-ROOTS-ONLY]
complaints:
  - The upload switches to batch or bulk at another size than we expected
org:
  extends: default
  skyvva: {SAP: {interfaces: {AccountContactAutoSwitch_IN: {integrateMaxSize: 2, batchMaxSize: 4}}}}
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 2, contacts: 10}}
  - expect: {baskets: 0, records: {Account: 2, Contact: 20}}
  - post: {path: /accounts, generate: {accounts: 4, contacts: 10}}
  - post: {path: /accounts, generate: {accounts: 5, contacts: 10}}
  - expect:
      baskets: [{mode: Batch, records: 4}, {mode: Bulk, records: 5}]

name: A group of records never spans two pages
description: Pages of 120 and the default package size of 50 give groups of 50, 50 and 20. Only the very last is done.
covers: [QUERY-GROUPS, QUERY-PROGRESS]
complaints:
  - Some packages are smaller than the configured size
org: {extends: default, queryPageSize: 120}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, processingPackageSize: custom}
steps:
  - create: {object: Account, count: 180, fields: {Name: "Customer ${n}"}}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - QueryResult: {totalSize: 180, done: false, Account: 50}
        - QueryResult: {totalSize: 180, done: false, Account: 50}
        - QueryResult: {totalSize: 180, done: false, Account: 20}
        - QueryResult: {totalSize: 180, done: false, Account: 50}
        - QueryResult: {totalSize: 180, done: true, Account: 10}

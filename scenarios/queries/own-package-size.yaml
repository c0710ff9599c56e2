name: Custom Package Size sets the records in a message, and a full last group is followed by no empty one
covers: [QUERY-GROUPS, QUERY-PROGRESS]
complaints:
  - We want fewer records in each message
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  processingPackageSize: custom
  customPackageSize: 3
steps:
  - create: {object: Account, count: 6, fields: {Name: "Customer ${n}"}}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - QueryResult: {totalSize: 6, done: false, Account: 3}
        - QueryResult: {totalSize: 6, done: true, Account: 3}

name: Only Query All reads the recycle bin
covers: [QUERY-OPERATION]
complaints:
  - Records that were deleted do not appear in the scheduled export, and stay active in the target
  - The query does not return deleted records
remedy: Use the operation query-all.
sender: {processingMode: schedule, operation: "${operation}", integration: SAP, interface: AccountExport}
cases:
  query: {vars: {operation: query, accounts: [{Name: Elbtal}]}}
  query all: {vars: {operation: query-all, accounts: [{Name: Elbtal}, {Name: Nordbank}]}}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - create: {object: Account, as: nordbank, fields: {Name: Nordbank}}
  - delete: {record: nordbank}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - QueryResult: {Account: "${accounts}"}

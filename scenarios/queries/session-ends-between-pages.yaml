name: The session ends between two pages, and the export goes on where it was
covers: [QUERY-EVERY-PAGE]
complaints:
  - The session expires in the middle of a long export
  - A sync that runs for hours fails when its token expires
org: {extends: default, queryPageSize: 1}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, count: 3, fields: {Name: "Customer ${n}"}}
  - fault: {at: rest.queryMore, after: 1, delay: 20s}
  - start: {}
  - trigger: {}
  - expire: sessions
  - wait: 1m
  - expect:
      runs: [{status: completed, records: 3}]
      requests: {oauth.token: 2, rest.query: 1}
      target: 3

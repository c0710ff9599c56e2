name: A firing is skipped while the run before it is still going
covers: [QUERY-ON-SCHEDULE]
complaints:
  - A scheduled run is left out while the last one is still running
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 1m}}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - fault: {at: rest.query, delay: 90s}
  - start: {}
  - wait: 3m
  - expect:
      runs: [{status: skipped}, {status: completed}, {status: completed}]
      target: 2

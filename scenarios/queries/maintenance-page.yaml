name: A maintenance page fails the run, and a later run catches up
covers: [QUERY-FAILURES-APART]
tags: [html-maintenance-page]
complaints:
  - The scheduled export failed during a maintenance window
symptom: We are down for maintenance
cause: During maintenance Salesforce answers every call with HTTP 503 and a page of HTML.
remedy: Wait for the next scheduled run, which repeats the whole query.
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 15m}}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - fault: {at: rest.query, error: maintenance, for: 20m}
  - start: {}
  - wait: 20m
  - expect: {runs: [{status: failed, text: {$contains: "503"}}], target: 0}
  - wait: 10m
  - expect: {runs: [{status: completed, records: 1}], target: 1}

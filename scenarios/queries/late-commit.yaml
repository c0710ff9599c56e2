name: A row that commits late is read by the next run, despite its older stamp
description: A consumer that went on from the highest stamp it had seen would never read Elbtal.
covers: [QUERY-NO-WATERMARK]
tags: [late-commit-behind-watermark]
complaints:
  - The incremental export now and then misses a record that was modified during the run
  - Some updated rows are missing from the incremental sync, behind its SystemModstamp cursor
remedy: Let the windows of successive runs overlap.
org:
  extends: default
  skyvva:
    SAP:
      interfaces:
        AccountExport: {query: "SELECT Name FROM Account WHERE SystemModstamp >= YESTERDAY ORDER BY SystemModstamp"}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - start: {}
  - transaction:
      commitAfter: 5m
      steps:
        - create: {object: Account, fields: {Name: Elbtal}}
  - wait: 1m
  - create: {object: Account, fields: {Name: Nordbank}}
  - trigger: {}
  - wait: 5m
  - trigger: {}
  - expect:
      target:
        - QueryResult: {Account: [{Name: Nordbank}]}
        - QueryResult: {Account: [{Name: Elbtal}, {Name: Nordbank}]}

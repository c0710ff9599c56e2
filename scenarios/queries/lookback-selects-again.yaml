name: A date lookback selects the same rows again until they fall out of it
covers: [QUERY-NO-WATERMARK]
complaints:
  - Every run sends the same records again
remedy: The sender keeps no watermark, so let the target ignore repeats.
org:
  extends: default
  skyvva:
    SAP:
      interfaces:
        AccountExport: {query: "SELECT Name FROM Account WHERE LastModifiedDate = LAST_N_DAYS:1"}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - start: {}
  - trigger: {}
  - advance: 24h
  - create: {object: Account, fields: {Name: Nordbank}}
  - trigger: {}
  - advance: 24h
  - trigger: {}
  - expect:
      target:
        - QueryResult: {Account: [{Name: Elbtal}]}
        - QueryResult: {Account: [{Name: Elbtal}, {Name: Nordbank}]}
        - QueryResult: {Account: [{Name: Nordbank}]}

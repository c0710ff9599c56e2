name: An edit of the Interface's query takes effect only after a restart
covers: [QUERY-CACHED]
complaints:
  - We edited the query, and the sender still runs the old SOQL
remedy: Restart the flow.
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}
  - start: {}
  - trigger: {}
  - define: {skyvva: {SAP: {interfaces: {AccountExport: {query: "SELECT Name, Phone FROM Account"}}}}}
  - trigger: {}
  - expect:
      requests: {skyvva.lookup: 1}
      target:
        - QueryResult: {Account: [{Phone: {$absent: true}}]}
        - QueryResult: {Account: [{Phone: {$absent: true}}]}
  - restart: {}
  - trigger: {}
  - expect:
      target:
        - QueryResult: {Account: [{Phone: +49-30-555-0100}]}

name: The sender runs the query saved on its own Integration's Interface
description: Two Integrations each have an Interface called AccountExport. The Integration's name tells them apart.
covers: [QUERY-FROM-INTERFACE]
complaints:
  - Where does the sender's query come from?
org:
  extends: default
  skyvva:
    Navision:
      interfaces:
        AccountExport: {query: "SELECT Name, Phone FROM Account WHERE Industry = 'Energy'"}
sender: {processingMode: schedule, integration: Navision, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal Energie, Industry: Energy, Phone: +49-30-555-0100}}
  - create: {object: Account, fields: {Name: Nordbank, Industry: Banking}}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - QueryResult: {Account: [{$exact: {Name: Elbtal Energie, Phone: +49-30-555-0100}}]}

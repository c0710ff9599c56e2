name: An Interface that belongs to another Integration is not used
covers: [QUERY-FROM-INTERFACE]
complaints:
  - The interface is not found, although it exists
symptom: AccountExport
cause: The Interface exists, but not under the Integration that the channel names.
remedy: Enter the name of the Integration that owns the Interface, and redeploy.
org: {extends: default, skyvva: {Navision: {}}}
sender: {processingMode: schedule, integration: Navision, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal Baustoffhandel}}
  - start: {}
  - trigger: {}
  - expect:
      runs: [{status: failed, text: {$contains: AccountExport}}]
      requests: {rest.query: 0}
      target: 0

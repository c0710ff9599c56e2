name: The message is completed, but the Accounts wait in baskets
tags: [auto-switch]
covers: [AUTO-SWITCH-ACCEPTED, AUTO-SWITCH-BASKETS]
complaints:
  - The upload succeeded, but the records are not in Salesforce yet
  - The baskets stay in status Ready and nothing is created
symptom: Init
cause: An upload above the Integrate Max Size is only queued. Its baskets stay in Init until something works them off.
remedy: Reprocess the baskets on the Batch Control Board, or schedule the interface.
org:
  extends: default
  skyvva: {SAP: {interfaces: {AccountContactAutoSwitch_IN: {integrateMaxSize: 10}}}}
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 30, contacts: 2}, reply: {status: 200}}
  - expect:
      messages: [{status: completed}]
      baskets: [{status: Init}, {status: Init}]
      records: {Account: 0}
  - reprocess: {interface: AccountContactAutoSwitch_IN}
  - expect:
      baskets: [{status: Completed}, {status: Completed}]
      records: {Account: 30, Contact: 60}

name: Salesforce takes three minutes to answer an upload
description: The Accounts are written either way. Only the longer timeout lets the caller know.
tags: [auto-switch]
covers: [AUTO-SWITCH-TIMEOUT]
complaints:
  - A large upload ends in a timeout, although Salesforce processes it
sender: {https: /accounts}
flow:
  steps: [{skyvva: {integration: SAP, interface: AccountContactAutoSwitch_IN, mode: auto-switch, timeout: "${timeout}"}}]
cases:
  one minute is too short:
    vars: {timeout: 1m, status: 500}
    symptom: TIMED_OUT
    cause: The receiver gave up while Salesforce was still working on the upload.
    remedy: Raise the receiver's timeout. Sending the upload again is safe, since records are upserted.
  five minutes are enough: {vars: {timeout: 5m, status: 200}}
steps:
  - start: {}
  - fault: {at: skyvva.integrate, delay: 3m, phase: after}
  - post: {path: /accounts, generate: {accounts: 2, contacts: 1}, reply: {status: "${status}"}}
  - expect: {records: {Account: 2, Contact: 2}}

name: The first size that is set cuts a Batch upload
description: Each size is taken away in turn, and the same 240 Accounts are sent again.
tags: [auto-switch]
covers: [AUTO-SWITCH-PART-SIZE]
complaints:
  - The upload is split into baskets of the wrong size
org:
  extends: default
  skyvva:
    SAP:
      packet: 40
      groups: {Customers: {recordsPerBatch: 60}}
      interfaces:
        AccountContactAutoSwitch_IN: {group: Customers, packageSize: 120, recordsPerBatch: 80}
sender: {https: /accounts}
flow: auto-switch
vars:
  upload: {path: /accounts, generate: {accounts: 240, contacts: 0}}
steps:
  - start: {}
  - post: "${upload}"
  - define: {skyvva: {SAP: {interfaces: {AccountContactAutoSwitch_IN: {packageSize: null}}}}}
  - post: "${upload}"
  - define: {skyvva: {SAP: {interfaces: {AccountContactAutoSwitch_IN: {recordsPerBatch: null}}}}}
  - post: "${upload}"
  - define: {skyvva: {SAP: {groups: {Customers: {recordsPerBatch: null}}}}}
  - post: "${upload}"
  - define: {skyvva: {SAP: {packet: null}}}
  - post: "${upload}"
  - expect:
      journal: {tier: [{partSize: 120}, {partSize: 80}, {partSize: 60}, {partSize: 40}, {partSize: 20}]}
      baskets: 27 # 2 + 3 + 4 + 6 + 12

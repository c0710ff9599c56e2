name: The number of Accounts chooses Normal, Batch or Bulk
tags: [auto-switch]
covers: [AUTO-SWITCH-THRESHOLDS, AUTO-SWITCH-BASKETS]
complaints:
  - Small uploads are processed at once, and large ones go to batch or bulk
sender: {https: /accounts}
flow: auto-switch
cases:
  200 are Normal: {vars: {accounts: 200, tier: normal, calls: 1, baskets: 0, written: 200}}
  201 are Batch: {vars: {accounts: 201, tier: batch, calls: 11, baskets: 11, written: 0}}
  5000 are Batch: {vars: {accounts: 5000, tier: batch, calls: 250, baskets: 250, written: 0}}
  5001 are Bulk: {vars: {accounts: 5001, tier: bulk, calls: 3, baskets: 3, written: 0}}
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: "${accounts}", contacts: 0}, reply: {status: 200}}
  - expect:
      journal: {tier: [{tier: "${tier}"}]}
      requests: {skyvva.integrate: "${calls}"}
      baskets: "${baskets}"
      records: {Account: "${written}"}

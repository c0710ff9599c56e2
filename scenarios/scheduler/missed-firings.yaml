name: The firings that a jump in time passes over become one run
covers: [SCHEDULER-ONE-AT-A-TIME]
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {every: 15m}
steps:
  - start: {}
  - advance: 5h5m
  - expect: {runs: 1}
  - wait: 9m
  - expect: {runs: 0}
  - wait: 1m
  - expect: {runs: 1}

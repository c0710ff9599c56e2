name: The firings that a jump in time passes over become one run
covers: [SCHEDULER-ONE-AT-A-TIME]
complaints:
  - Runs that were missed during a downtime are not all made up for
  - After the system was switched off, only one run catches up on the schedule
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

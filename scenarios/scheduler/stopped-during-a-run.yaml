name: A run that a stop interrupts is reported as incomplete, and nothing fires afterwards
covers: [SCHEDULER-ONE-AT-A-TIME]
complaints:
  - The export is incomplete after the flow was stopped
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {every: 15m}
  processingPackageSize: custom
  customPackageSize: 1
steps:
  - create: {object: Account, count: 3, fields: {Name: "Elbtal ${n}"}}
  - start: {}
  - fault: {at: target, delay: 10s}
  - trigger: {}
  - stop: {}
  - wait: 1h
  - expect: {runs: [{status: incomplete, messages: 1}], target: 1}

name: A nightly export runs at its local time
covers: [QUERY-ON-SCHEDULE]
complaints:
  - The nightly job runs at the wrong hour, in UTC instead of local time
clock: 2026-07-01T00:00:00Z
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {daily: "02:30", timeZone: Europe/Berlin}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - start: {}
  - wait: 29m
  - expect: {target: 0}
  - wait: 1m
  - expect: {target: 1}
  - wait: 24h
  - expect: {target: 1}

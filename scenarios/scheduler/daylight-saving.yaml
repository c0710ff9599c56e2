name: A nightly run at 02:30 happens once on the nights when the clocks change
covers: [SCHEDULER-DAYLIGHT-SAVING]
complaints:
  - The nightly job is shifted, skipped or doubled when daylight saving time begins or ends
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {daily: "02:30", timeZone: Europe/Berlin}
steps:
  - start: {}
  - wait: 3d
  - expect: {journal: {run: "${runs}"}}
cases:
  spring has no such time:
    clock: 2026-03-27T12:00:00Z
    vars:
      runs: [{at: 2026-03-28T01:30:00.000Z}, {at: 2026-03-29T01:00:00.000Z}, {at: 2026-03-30T00:30:00.000Z}]
  autumn has it twice:
    clock: 2026-10-23T12:00:00Z
    vars:
      runs: [{at: 2026-10-24T00:30:00.000Z}, {at: 2026-10-25T00:30:00.000Z}, {at: 2026-10-26T01:30:00.000Z}]

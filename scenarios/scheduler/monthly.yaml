name: A monthly schedule passes over the months that lack its day
covers: [SCHEDULER-RECURS]
complaints:
  - The job for the 31st did not run in a short month
  - The monthly job is skipped in short months such as February
  - The run on the 29th, 30th or 31st does not happen every month
remedy: Choose a day up to the 28th.
clock: 2026-01-05T10:00:00Z
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {monthly: 31, at: "23:00"}
steps:
  - start: {}
  - wait: 100d
  - expect: {journal: {run: [{at: 2026-01-31T23:00:00.000Z}, {at: 2026-03-31T23:00:00.000Z}]}}

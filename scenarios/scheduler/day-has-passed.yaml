name: A schedule whose day has passed is reported at the start
covers: [SCHEDULER-ON-DAY]
complaints:
  - The scheduled job never runs
  - The schedule does not fire at all
symptom: The scheduled day has passed
cause: Schedule on Day names a date and time before the deployment.
remedy: Choose a later date, or Schedule to Recur.
clock: 2026-01-05T10:00:00Z
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {on: 2026-01-05, at: "09:00"}
steps:
  - start: {}
  - wait: 2d
  - expect: {errors: [{type: polling, code: SCHEDULE_EXPIRED}], runs: 0}

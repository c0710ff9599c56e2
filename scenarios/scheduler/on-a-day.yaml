name: Schedule on Day runs on that date alone, in its time zone
covers: [SCHEDULER-ON-DAY]
complaints:
  - The job ran once and never again
clock: 2026-01-05T10:00:00Z
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {on: 2026-01-07, from: "08:00", to: "09:00", every: 30m, timeZone: Asia/Tokyo}
steps:
  - start: {}
  - wait: 7d
  - expect:
      journal:
        run:
          - at: 2026-01-06T23:00:00.000Z
          - at: 2026-01-06T23:30:00.000Z
          - at: 2026-01-07T00:00:00.000Z

name: A nightly query runs across a change of daylight saving time
covers: [CONSUMER-RUNS-EVERY-NIGHT]
complaints:
  - The nightly export missed records on the night the clocks changed
cause: >-
  Rows are late or missing twice a year: in spring the night has no 02:30, and in autumn the day has 25 hours.
remedy: Run at the next time that exists, and ask for what has changed since the last run, in UTC.
features: [nightly]
sender:
  processingMode: schedule
  integration: SAP
  interface: AccountExport
  scheduler: {daily: "02:30", timeZone: Europe/Berlin}
cases:
  spring: {clock: "2026-03-26T12:00:00Z"}
  autumn: {clock: "2026-10-22T12:00:00Z"}
steps:
  - start: {}
  # A consumer's `expect` ends when the row arrives, so the next one is made just after that night's run.
  - wait: 5m
  - create: {object: Account, fields: {Name: First}}
  - wait: 25h
  - expect: {standard: at-least-once}
  - wait: 5m
  - create: {object: Account, fields: {Name: Second}}
  - wait: 25h
  - expect: {standard: at-least-once}
  - wait: 5m
  - create: {object: Account, fields: {Name: Third}}
  - wait: 25h
  - expect: {standard: at-least-once}
  - wait: 5m
  - create: {object: Account, fields: {Name: Fourth}}
  - wait: 25h
  - expect: {standard: at-least-once}

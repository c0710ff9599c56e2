name: A query that finds nothing sends no message
covers: [QUERY-EMPTY-RUN]
complaints:
  - The scheduled query leaves no message in the monitor
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - start: {}
  - trigger: {}
  - expect:
      runs: [{status: completed, records: 0, messages: 0}]
      messages: 0
      target: 0

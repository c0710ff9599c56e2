name: The locator dies late in an export, and the next run starts over
covers: [QUERY-INCOMPLETE-RUN]
tags: [query-locator-gone]
complaints:
  - A long export fails on a late page and starts again from the first
symptom: invalid query locator
cause: The query's cursor expired, or was discarded, while a slow target held up the export.
remedy: Treat the run as incomplete and let the next one repeat it. The target must tolerate the rows it has had.
org: {extends: default, queryPageSize: 2}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, count: 7, fields: {Name: "Customer ${n}"}}
  - fault: {at: rest.queryMore, after: 1, delay: 20s}
  - start: {}
  - trigger: {}
  - expire: query-locators
  - wait: 1m
  - expect:
      runs: [{status: incomplete, records: 4, text: {$contains: INVALID_QUERY_LOCATOR}}]
      target: 2
  - trigger: {}
  - expect:
      runs: [{status: completed, records: 7}]
      requests: {rest.query: 2}
      target: 4

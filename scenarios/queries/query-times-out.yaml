name: A query that times out is a failed run, not an empty one
covers: [QUERY-FAILURES-APART]
tags: [query-timeout-counted-as-empty]
complaints:
  - The query runs for minutes and returns nothing
  - The run reports zero rows although there is data
symptom: Your query request was running for too long
cause: The query is not selective enough for Salesforce to answer within two minutes.
remedy: Filter on an indexed field or shorten the lookback, then restart the flow so that it reads the new query.
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - fault: {at: rest.query, delay: 2m, error: QUERY_TIMEOUT}
  - start: {}
  - trigger: {}
  - wait: 2m
  - expect:
      runs: [{status: failed, text: {$contains: QUERY_TIMEOUT}}]
      messages: 0

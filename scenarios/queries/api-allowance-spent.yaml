name: The API allowance runs out in the middle of an export
covers: [QUERY-INCOMPLETE-RUN]
tags: [api-allowance-spent]
complaints:
  - The export breaks off when the daily API request limit is reached
  - The sync uses up the API quota and hits the rate limit
symptom: TotalRequests Limit exceeded
cause: The org has used its API calls for the last 24 hours. The limit lifts only as those calls age.
remedy: Leave the rest to a later run. Schedule less often, or find out what else is spending the calls.
org: {extends: default, queryPageSize: 1, limits: {dailyApiRequests: 5}}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, count: 3, fields: {Name: "Customer ${n}"}}
  - start: {}
  - trigger: {}
  - trigger: {}
  - wait: 1h
  - expect:
      runs:
        - {status: completed, records: 3}
        - {status: incomplete, records: 1, text: {$contains: REQUEST_LIMIT_EXCEEDED}}
      requests: {rest.queryMore: 3, oauth.token: 1}
  - advance: 24h
  - trigger: {}
  - expect: {runs: [{status: completed, records: 3}]}

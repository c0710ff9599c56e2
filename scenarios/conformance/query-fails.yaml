name: A query fails, and the next run succeeds
covers: [CONSUMER-QUERIES-AGAIN]
tags: [query-timeout-counted-as-empty, query-locator-gone]
features: [query]
complaints:
  - A failed query is reported as a successful run with no rows
org: {extends: default, queryPageSize: 200}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 1s}}
cases:
  timeout: {vars: {at: rest.query, error: QUERY_TIMEOUT, accepted: 3}}
  locator gone: {vars: {at: rest.queryMore, error: INVALID_QUERY_LOCATOR, accepted: 4}}
  session expired:
    symptom: Session expired or invalid
    cause: The access token lapsed or was revoked in the middle of an export.
    remedy: Log in again and ask for the same page, as the sender does.
    vars: {at: rest.queryMore, error: INVALID_SESSION_ID, accepted: 6}
steps:
  - create: {object: Account, fields: {Name: "Customer ${n}"}, count: 450}
  - fault: {at: "${at}", error: "${error}"}
  - start: {}
  - trigger: {}
  - trigger: {}
  - expect: {target: "${accepted}"}

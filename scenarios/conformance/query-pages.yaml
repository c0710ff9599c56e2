name: A query has three pages
covers: [CONSUMER-FOLLOWS-PAGES]
tags: [next-page-not-followed]
features: [query]
complaints:
  - The export stops after the first 2000 records
  - The sync is capped at one page, and reads only 1000 or 2000 rows
  - Pagination does not happen, so we get fewer records than the query has
  - The full load ends early without an error, and the counts differ
org: {extends: default, queryPageSize: 200}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 1s}}
mustHappen:
  the result had a second page: {request: {point: rest.queryMore}}
steps:
  - create: {object: Account, fields: {Name: "Customer ${n}"}, count: 450}
  - start: {}
  - trigger: {}
  - expect: {target: 3}

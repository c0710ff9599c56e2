name: A query has three pages
covers: [CONSUMER-FOLLOWS-PAGES]
tags: [next-page-not-followed]
features: [query]
org: {extends: default, queryPageSize: 200}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: 1s}}
steps:
  - create: {object: Account, fields: {Name: "Customer ${n}"}, count: 450}
  - start: {}
  - trigger: {}
  - expect: {target: 3}

name: Every page is followed, and each becomes a message
description: totalSize counts the whole query on every page. Only the last is done, and has no nextRecordsUrl.
covers: [QUERY-EVERY-PAGE, QUERY-PROGRESS]
tags: [next-page-not-followed]
complaints:
  - A large result arrives as several messages of 2000 records
org: {extends: default, queryPageSize: 2}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, count: 5, fields: {Name: "Customer ${n}"}}
  - start: {}
  - trigger: {}
  - expect:
      requests: {rest.query: 1, rest.queryMore: 2}
      runs: [{status: completed, records: 5, messages: 3}]
      target:
        - QueryResult:
            {totalSize: 5, done: false, nextRecordsUrl: {$contains: "-2"}, Account: [{Name: Customer 1}, {Name: Customer 2}]}
        - QueryResult:
            {totalSize: 5, done: false, nextRecordsUrl: {$contains: "-4"}, Account: [{Name: Customer 3}, {Name: Customer 4}]}
        - QueryResult: {totalSize: 5, done: true, nextRecordsUrl: {$absent: true}, Account: [{Name: Customer 5}]}

name: A page that the target refuses is not sent again, and the run reads on
description: The run says that reading went well. The failure to deliver shows on the message.
covers: [QUERY-FAILURES-APART]
complaints:
  - A block of records is missing from the export, after the target failed once
  - One page of the query was not delivered, while the other pages were
symptom: "500"
cause: A scheduled run has no acknowledgement and no retry queue, so a failed message stays failed.
remedy: Queue failures for retry in the flow's exception handling, or resend the message from the message log.
org: {extends: default, queryPageSize: 1}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, count: 3, fields: {Name: "Customer ${n}"}}
  - fault: {at: target, after: 1, reply: {status: 500}}
  - start: {}
  - trigger: {}
  - wait: 1h
  - expect:
      runs: [{status: completed, records: 3}]
      messages: [{status: completed}, {status: failed}, {status: completed}]
      target:
        - QueryResult: {Account: [{Name: Customer 1}]}
        - QueryResult: {Account: [{Name: Customer 3}]}

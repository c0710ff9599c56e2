name: A run that cannot read the rest of a child list fails, and sends no record without its children
covers: [QUERY-INCOMPLETE-RUN]
complaints:
  - The export fails on a parent with very many child records
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - fault:
      at: rest.query
      reply:
        body:
          totalSize: 1
          done: true
          records:
            - attributes: {type: Account}
              Contacts: &short {totalSize: 9, done: false, nextRecordsUrl: /services/data/v62.0/query/a-1, records: []}
  - fault: "${rest}"
  - start: {}
  - trigger: {}
  - expect: {runs: [{status: failed, text: {$contains: "${reason}"}}], target: 0}
cases:
  the locator is gone:
    vars: {rest: {at: rest.queryMore, error: INVALID_QUERY_LOCATOR}, reason: the rest of a child list}
  the answer is no list:
    vars: {rest: {at: rest.queryMore, reply: {body: {done: true}}}, reason: did not answer with the rest}
  the parts go round:
    vars: {rest: {at: rest.queryMore, reply: {body: *short}}, reason: the same nextRecordsUrl}
  a part has no successor:
    vars: {rest: {at: rest.queryMore, reply: {body: {done: false, records: []}}}, reason: has no nextRecordsUrl}

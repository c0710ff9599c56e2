name: A child list that the org cuts short is followed to its end
description: The second part is cut short again, and one of its records has a short list of its own.
covers: [QUERY-EVERY-PAGE]
complaints:
  - A subquery returns only some of the child records, such as an account's contacts
remedy: Follow the child list's own nextRecordsUrl.
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - fault:
      at: rest.query
      reply:
        body:
          totalSize: 2
          done: true
          records:
            - attributes: {type: Account}
              Name: Havel
              Contacts: {totalSize: 3, done: false, nextRecordsUrl: /services/data/v62.0/query/a-1, records: [{LastName: Abel}]}
            - {attributes: {type: Account}, Name: Spree, Contacts: null}
  - fault:
      at: rest.queryMore
      reply:
        body:
          totalSize: 3
          done: false
          nextRecordsUrl: /services/data/v62.0/query/a-2
          records:
            - attributes: {type: Contact}
              LastName: Brandt
              Cases: {totalSize: 1, done: false, nextRecordsUrl: /services/data/v62.0/query/b-0, records: []}
  - fault: {at: rest.queryMore, reply: {body: {totalSize: 3, done: true, records: [{LastName: Clausen}]}}}
  - fault: {at: rest.queryMore, reply: {body: {totalSize: 1, done: true, records: [{Subject: Late}]}}}
  - start: {}
  - trigger: {}
  - expect:
      runs: [{status: completed, records: 2}]
      target:
        - QueryResult:
            Account:
              - Name: Havel
                Contacts:
                  totalSize: 3
                  done: true
                  nextRecordsUrl: {$absent: true}
                  records:
                    - {LastName: Abel}
                    - {LastName: Brandt, attributes: {$absent: true}, Cases: {done: true, records: [{Subject: Late}]}}
                    - {LastName: Clausen}
              - {Name: Spree, Contacts: null}

name: A JSON message lists the records under the object's name, without attributes
covers: [QUERY-MESSAGE-SHAPES]
complaints:
  - The mapping does not find the records in the JSON of a query
org:
  extends: default
  skyvva:
    SAP:
      interfaces:
        ContactExport: {query: "SELECT Id, Phone, Account.Name FROM Contact"}
sender: {processingMode: schedule, integration: SAP, interface: ContactExport}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - create: {object: Contact, as: weber, fields: {LastName: Weber, AccountId: "${elbtal}"}}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - $exact:
            QueryResult:
              totalSize: 1
              done: true
              Contact: [{Id: "${weber}", Phone: null, Account: {Name: Elbtal}}]

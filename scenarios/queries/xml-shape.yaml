name: An XML message lists the records under `records`, without attributes
covers: [QUERY-MESSAGE-SHAPES]
complaints:
  - The XPath does not find the records in the XML of a query
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, payloadFormat: xml}
steps:
  - create: {object: Account, as: mueller, fields: {Name: Müller & <Söhne>}}
  - start: {}
  - trigger: {}
  - expect:
      target:
        - $xpath: >-
            /QueryResult[totalSize = 1][done = 'true']
            /records/Account[count(*) = 2][Id = '${mueller}'][Name = 'Müller & <Söhne>']

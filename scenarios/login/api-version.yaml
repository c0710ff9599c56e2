name: Requests use the configured API version in both modes
covers: [LOGIN-API-VERSION]
complaints:
  - Requests go to another API version than we expected
sender:
  - {name: notes, eventType: generic, channelName: /u/notes, salesforceApiVersion: "52.0"}
  - {name: export, processingMode: schedule, integration: SAP, interface: AccountExport, salesforceApiVersion: "58.0"}
steps:
  - start: {}
  - trigger: {name: export}
  - expect:
      journal:
        request:
          $contains:
            - {point: cometd.handshake, path: {$contains: /cometd/52.0}}
            - {point: rest.query, path: {$contains: /services/data/v58.0/}}

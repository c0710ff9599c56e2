name: Format and Pretty Print apply to events and to queries alike
covers: [LOGIN-FORMAT]
complaints:
  - We get JSON and want XML, or the body is not indented
sender:
  - {name: accounts, eventType: push-topic, channelName: /topic/Account, payloadFormat: xml, prettyPrint: "${pretty}"}
  - {name: export, processingMode: schedule, integration: SAP, interface: AccountExport, payloadFormat: xml, prettyPrint: "${pretty}"}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Smith & Sons}}
  - trigger: {name: export}
  - expect:
      target:
        - $xpath: {//sobject/Name: Smith & Sons}
        - $xpath: {/QueryResult/records/Account/Name: Smith & Sons}
      messages: [{body: "${layout}"}, {body: "${layout}"}]
cases:
  compact: {vars: {pretty: false, layout: {$not: {$contains: "  <"}}}}
  pretty: {vars: {pretty: true, layout: {$contains: "  <"}}}

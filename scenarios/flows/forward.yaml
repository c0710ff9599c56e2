name: The default flow posts each message as it is
covers: [FLOW-FORWARDS]
complaints:
  - We want each event posted to an endpoint unchanged
sender: {eventType: platform-event, channelName: /event/Order__e, payloadFormat: "${format}"}
cases:
  JSON: {vars: {format: json, body: {channel: /event/Order__e, data: {payload: {Ref__c: A-1}}}}}
  XML: {vars: {format: xml, body: {$xpath: {//Ref__c: A-1}}}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect:
      target: ["${body}"]
      journal: {call: [{contentType: {$contains: "application/${format}"}}]}

name: NotifyForFields decides which updates a PushTopic tells of
covers: [COMETD-PUSH-TOPIC-RULES]
complaints:
  - The PushTopic fires for some field changes and not for others
remedy: Set NotifyForFields to All, or name the field in the query.
org:
  pushTopics:
    Big:
      query: SELECT Id, Name FROM Account WHERE NumberOfEmployees > 100
      notifyForFields: "${mode}"
      notifyForOperationCreate: false
sender: {eventType: push-topic, channelName: /topic/Big}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal, NumberOfEmployees: 200}, as: elbtal}
  - update: {record: elbtal, fields: {Name: Elbtal AG}}
  - expect: {target: "${selected}"}
  - update: {record: elbtal, fields: {NumberOfEmployees: 300}}
  - expect: {target: "${filtered}"}
  - update: {record: elbtal, fields: {Website: elbtal.example}}
  - expect: {target: "${other}"}
cases:
  All: {vars: {mode: All, selected: 1, filtered: 1, other: 1}}
  Referenced: {vars: {mode: Referenced, selected: 1, filtered: 1, other: 0}}
  Select: {vars: {mode: Select, selected: 1, filtered: 0, other: 0}}
  Where: {vars: {mode: Where, selected: 0, filtered: 1, other: 0}}

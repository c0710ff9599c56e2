name: A PushTopic tells of a record that comes to match its query, and is silent when one stops matching
covers: [COMETD-PUSH-TOPIC-RULES]
complaints:
  - The PushTopic sends nothing when a record no longer matches the WHERE clause
org:
  pushTopics:
    Energy: SELECT Id, Name FROM Account WHERE Industry = 'Energy'
sender: {eventType: push-topic, channelName: /topic/Energy}
steps:
  - create: {object: Account, as: wind, fields: {Name: Wind, Industry: Banking}}
  - start: {}
  - update: {record: wind, fields: {Industry: Energy}}
  - expect: {target: [{data: {event: {type: updated}, sobject: {Name: Wind}}}]}
  - update: {record: wind, fields: {Industry: Banking}}
  - expect: {target: 0}

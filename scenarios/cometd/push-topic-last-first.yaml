name: Two updates of a record in one transaction arrive last first
covers: [COMETD-PUSH-TOPIC-RULES]
complaints:
  - PushTopic notifications arrive in reverse order, so the older value wins
sender: {eventType: push-topic, channelName: /topic/Account}
steps:
  - create: {object: Account, fields: {Name: Elbtal}, as: elbtal}
  - start: {}
  - transaction:
      - update: {record: elbtal, fields: {Phone: "1"}}
      - update: {record: elbtal, fields: {Phone: "2"}}
  - expect:
      target: [{data: {sobject: {Phone: "2"}}}, {data: {sobject: {Phone: "1"}}}]

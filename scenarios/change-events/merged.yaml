name: In one transaction, the same change to several records is one event
covers: [CONSUMER-EVERY-RECORD]
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: a, count: 3, fields: {Name: "Branch ${n}"}}
  - start: {}
  - transaction:
      - update: {record: "a[1]", fields: {Rating: Hot}}
      - update: {record: "a[2]", fields: {Rating: Cold}}
      - update: {record: "a[3]", fields: {Rating: Hot}}
  - expect:
      target:
        - data: {payload: {ChangeEventHeader: {recordIds: ["${a[1]}", "${a[3]}"], sequenceNumber: 1}, Rating: Hot}}
        - data: {payload: {ChangeEventHeader: {recordIds: ["${a[2]}"], sequenceNumber: 2}, Rating: Cold}}

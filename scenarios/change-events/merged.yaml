name: In one transaction, the same change to several records is one event
covers: [CONSUMER-EVERY-RECORD]
complaints:
  - Many records were updated at once, and we got a single event
  - Only the first record of a bulk change is processed
remedy: Handle every ID in recordIds.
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

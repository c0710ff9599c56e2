name: One change event names three Accounts
covers: [CONSUMER-EVERY-RECORD]
complaints:
  - After a mass update only one of the records is synchronised
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - create: {object: Account, as: account, fields: {Name: "Branch ${n}"}, count: 3}
  - start: {}
  - transaction:
      - update: {record: "account[1]", fields: {Phone: +49-30-555-0199}}
      - update: {record: "account[2]", fields: {Phone: +49-30-555-0199}}
      - update: {record: "account[3]", fields: {Phone: +49-30-555-0199}}
  - expect: {fates: {delivered: 1}}

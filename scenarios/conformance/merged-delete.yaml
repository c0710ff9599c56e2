name: One change event deletes three Accounts from a sink
covers: [CONSUMER-EVERY-RECORD]
tags: [observed]
complaints:
  - After a mass delete only one of the records is gone from our database
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: accounts, fields: {Name: "Branch ${n}"}, count: 3}
  - expect: {fates: {delivered: 3}}
  - transaction:
      - delete: {record: accounts}
  - expect: {fates: {delivered: 4}}

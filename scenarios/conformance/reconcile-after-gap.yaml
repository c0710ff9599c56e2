name: Changes behind a gap event have to be fetched
description: The built-in sender hands on the gap events and never the values. A consumer that reconciles must miss no record.
covers: [CONSUMER-RECONCILES-A-GAP]
complaints:
  - After a mass update in the database the records in our system stayed stale
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc, reconciles]}
  cometd: {features: [cometd, cdc, reconciles], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: account, fields: {Name: Elbtal}}
  - expect: {fates: {delivered: 1}}
  - transaction: {silent: true, steps: [update: {record: account, fields: {Name: Nordlicht}}]}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account}"]}
  - expect: {missingRecords: {Account: 1}}
  - transaction: {silent: true, steps: [create: {object: Account, count: 3, fields: {Name: "Werk ${n}"}}]}
  - emit: {object: Account, changeType: GAP_OVERFLOW, recordIds: [000000000000000AAA]}
  - expect: {missingRecords: {Account: 4}}

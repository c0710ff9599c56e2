name: One transaction makes several changes
description: Its events share their transaction key, commit number and commit time.
covers: [CONSUMER-EVERY-EVENT-OF-A-TRANSACTION]
complaints:
  - Our own consumer handles only the first record of a bulk save
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal}, as: account}
  - expect: {fates: {pending: 0}}
  - transaction:
      - create: {object: Account, fields: {Name: "Branch ${n}"}, count: 3}
      - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - expect: {fates: {delivered: 5}}

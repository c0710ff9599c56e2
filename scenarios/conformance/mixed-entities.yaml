name: Accounts and Contacts share one channel
covers: [CONSUMER-MIXED-ENTITIES]
tags: [multi-entity-channel]
complaints:
  - The consumer fails when the channel carries a second object
sender: {eventType: change-data-capture, channelName: /data/ChangeEvents}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: account, fields: {Name: Elbtal}}
  - create: {object: Contact, as: contact, fields: {LastName: Buyer}}
  - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - expect: {fates: {delivered: 3}}

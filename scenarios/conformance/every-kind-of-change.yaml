name: An Account is created, edited, cleared, deleted and restored
covers: [CONSUMER-EVERY-CHANGE]
complaints:
  - Creates arrive, but deletes or cleared fields are not passed on
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: account, fields: {Name: Elbtal, Phone: +49-30-555-0100}}
  - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - update: {record: account, fields: {Phone: null}}
  # A change that comes a second time is no repeat.
  - update: {record: account, fields: {Phone: +49-30-555-0100}}
  - update: {record: account, fields: {Phone: null}}
  - delete: {record: account}
  - undelete: {record: account}
  - update: {record: account, fields: {Name: Elbtal Handel}}
  - expect: {fates: {delivered: 8}}

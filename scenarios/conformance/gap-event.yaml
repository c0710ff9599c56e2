name: A gap event stands in for a change
covers: [CONSUMER-REPORTS-GAPS]
complaints:
  - Our consumer crashes on a gap event, or ignores it
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: account, fields: {Name: Elbtal}}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account}"]}
  - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - expect: {fates: {delivered: 3}}

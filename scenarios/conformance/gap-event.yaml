name: Gap events stand in for changes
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
  - create: {object: Account, as: other, fields: {Name: Nordlicht}}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account}"]}
  - emit: {object: Account, changeType: GAP_DELETE, recordIds: ["${account}"]}
  - emit: {object: Account, changeType: GAP_UNDELETE, recordIds: ["${account}"]}
  - emit: {object: Account, changeType: GAP_CREATE, recordIds: ["${other}"]}
  - emit: {object: Account, changeType: GAP_OVERFLOW, recordIds: [000000000000000AAA]}
  - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - expect: {fates: {delivered: 8}}

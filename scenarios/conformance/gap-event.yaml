name: Gap events stand in for changes
description: Each gap hides a real change, so a consumer that reads the records again has something to hand on.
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
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [update: {record: account, fields: {Name: Elbtal Handel}}]}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account}"]}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [delete: {record: other}]}
  - emit: {object: Account, changeType: GAP_DELETE, recordIds: ["${other}"]}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [undelete: {record: other}]}
  - emit: {object: Account, changeType: GAP_UNDELETE, recordIds: ["${other}"]}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [create: {object: Account, as: new, fields: {Name: Seeblick}}]}
  - emit: {object: Account, changeType: GAP_CREATE, recordIds: ["${new}"]}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [create: {object: Account, fields: {Name: Werk Ost}}]}
  - emit: {object: Account, changeType: GAP_OVERFLOW, recordIds: [000000000000000AAA]}
  - expect: {fates: {pending: 0}}
  - update: {record: account, fields: {Name: Elbtal Baustoffe}}
  - expect: {fates: {delivered: 8}}

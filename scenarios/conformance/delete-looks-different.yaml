name: A delete comes between two updates, and a gap between two deletes
covers: [CONSUMER-CHANGE-TYPES-DIFFER]
complaints:
  - Our own consumer treats a deleted account as an empty update
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}"}, as: plain}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, fields: {Name: Elbtal}, as: account, count: 4}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[1]", fields: {Name: Elbtal Baustoffe}, as: before}
  - expect: {fates: {pending: 0}}
  - delete: {record: "account[2]", as: deleted}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[3]", fields: {Name: Elbtal Baustoffe}, as: after}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, distinct: [deleted], between: [before, after]}}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account[1]}"], as: gap}
  - expect: {fates: {pending: 0}}
  - delete: {record: "account[4]", as: deletedLater}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, distinct: [gap], between: [deleted, deletedLater]}}

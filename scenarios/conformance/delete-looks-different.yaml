name: Deletes, undeletes and gaps come between ordinary changes
covers: [CONSUMER-CHANGE-TYPES-DIFFER]
complaints:
  - Our own consumer treats a deleted account as an empty update
  - Our own consumer takes a gap event for an update that changes nothing
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}"}, as: plain}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, fields: {Name: Elbtal}, as: account, count: 6}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, fields: {Name: Elbtal}, as: created}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[1]", fields: {Name: Elbtal Baustoffe}, as: updated}
  - expect: {fates: {pending: 0}}
  - delete: {record: "account[2]", as: deleted}
  - expect: {fates: {pending: 0}}
  - undelete: {record: "account[2]", as: restored}
  - expect: {fates: {pending: 0}}
  # Each gap hides a change of a name, which shows whether the consumer reads the record again.
  - transaction: {silent: true, steps: [update: {record: "account[3]", fields: {Name: Nordlicht}}]}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${account[3]}"], as: gapUpdate}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [create: {object: Account, as: new, fields: {Name: Seeblick}}]}
  - emit: {object: Account, changeType: GAP_CREATE, recordIds: ["${new}"], as: gapCreate}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [delete: {record: "account[4]"}]}
  - emit: {object: Account, changeType: GAP_DELETE, recordIds: ["${account[4]}"], as: gapDelete}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [undelete: {record: "account[4]"}]}
  - transaction: {silent: true, steps: [update: {record: "account[4]", fields: {Name: Talgrund}}]}
  - emit: {object: Account, changeType: GAP_UNDELETE, recordIds: ["${account[4]}"], as: gapUndelete}
  - expect: {fates: {pending: 0}}
  - transaction: {silent: true, steps: [create: {object: Account, fields: {Name: Werk Ost}}]}
  - emit: {object: Account, changeType: GAP_OVERFLOW, recordIds: [000000000000000AAA], as: overflow}
  - expect: {fates: {pending: 0}}
  - delete: {record: "account[5]", as: deletedLater}
  - expect: {fates: {pending: 0}}
  - undelete: {record: "account[5]", as: restoredLater}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[6]", fields: {Name: Elbtal Baustoffe}, as: updatedLater}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, fields: {Name: Elbtal}, as: createdLater}
  - expect: {fates: {pending: 0}}
  - expect:
      contents: {plain: plain, distinct: [deleted, gapUpdate, gapDelete, overflow], between: [updated, updatedLater]}
  - expect:
      contents: {plain: plain, distinct: [restored, gapUpdate, gapCreate, gapUndelete, overflow], between: [deleted, deletedLater]}
  - expect:
      contents: {plain: plain, distinct: [gapCreate, gapUndelete], between: [created, createdLater]}
  - expect:
      contents: {plain: plain, distinct: [gapUndelete], between: [restored, restoredLater]}

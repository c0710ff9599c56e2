name: Gap and overflow events have a header and no fields, and pass any filter
covers: [CONSUMER-REPORTS-GAPS]
complaints:
  - An event is empty, with a header and no fields
  - The change type is GAP_CREATE, GAP_UPDATE, GAP_DELETE or GAP_OVERFLOW
remedy: Read the named records again, and after an overflow reconcile the whole object.
org:
  extends: default
  channels:
    Banks__chn: {members: {Account: {filterExpression: "Industry = 'Banking'"}}}
sender: {eventType: change-data-capture, channelName: /data/Banks__chn}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: mill, fields: {Name: Mill}}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: ["${mill}"]}
  - emit: {object: Account, changeType: GAP_OVERFLOW}
  - expect:
      target:
        - data: {payload: {ChangeEventHeader: {changeType: GAP_UPDATE, recordIds: ["${mill}"]}, Name: {$absent: true}}}
        - data: {payload: {ChangeEventHeader: {changeType: GAP_OVERFLOW, recordIds: [000000000000000AAA]}}}

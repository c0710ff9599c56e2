name: An event whose publisher dated it 1970 is not taken for one from before the start
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - Events have a created date in 1970
sender:
  eventType: platform-event
  channelName: /event/Order__e
  safeguards: true
steps:
  - start: {}
  - fault: {at: pubsub.stream, cut: reset}
  - emit: {channel: /event/Order__e, as: order, fields: {Ref__c: A-1, CreatedDate: 1970-01-21T11:00:07Z}}
  - wait: 10s
  - expect: {fates: {delivered: [order]}}

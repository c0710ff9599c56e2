name: After a first poll with no events, the second still gets what came in between
covers: [REPLAY-POLL-BETWEEN-RUNS, REPLAY-LATEST-ANCHOR]
complaints:
  - Events between the first polls are missed
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  pollWaitTime: 5000
  safeguards: true
steps:
  - publish: {channel: /event/Order__e, as: before, fields: {Ref__c: before}}
  - start: {}
  - trigger: {}
  - wait: 1m
  - publish: {channel: /event/Order__e, as: between, fields: {Ref__c: between}}
  - trigger: {}
  - expect: {target: [{data: {payload: {Ref__c: between}}}], fates: {delivered: [between]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

name: Calls that are under way when a poll's window closes still finish
covers: [REPLAY-POLL-WINDOW]
complaints:
  - Is a running call aborted when the poll ends?
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  pollWaitTime: 5000
steps:
  - start: {}
  - trigger: {}
  - fault: {at: target, delay: 20s}
  - publish: {channel: /event/Order__e, as: slow, fields: {Ref__c: slow}}
  - publish: {channel: /event/Order__e, as: waiting, fields: {Ref__c: waiting}}
  - wait: 6s
  - expect: {journal: {unsubscribed: 1}, runs: 0}
  - wait: 20s
  - expect: {fates: {delivered: [slow, waiting]}, runs: [{status: completed, messages: 2}]}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

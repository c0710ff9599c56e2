name: A poll listens for 30 seconds, and the next one gets what came in between
covers: [REPLAY-POLL-WINDOW, REPLAY-POLL-BETWEEN-RUNS]
complaints:
  - With polling, events are delayed until the next poll
remedy: Use the operation subscribe, which listens all the time.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  scheduler: {every: 15m}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: early, fields: {Ref__c: early}}
  - wait: 15m
  - wait: 29s
  - publish: {channel: /event/Order__e, as: inside, fields: {Ref__c: inside}}
  - expect: {target: [{data: {payload: {Ref__c: inside}}}], runs: 0}
  - wait: 2s
  - publish: {channel: /event/Order__e, as: between, fields: {Ref__c: between}}
  - expect: {target: 0, runs: [{status: completed, messages: 1}]}
  - wait: 15m
  - expect: {target: [{data: {payload: {Ref__c: between}}}], fates: {delivered: [inside, between]}}
  - expect: {fates: {skipped: [early]}} # the first poll begins at Latest
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

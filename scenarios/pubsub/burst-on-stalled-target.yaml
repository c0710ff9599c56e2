name: A burst waits in the org while the target is stalled
tags: [drop-on-full-buffer]
covers: [CONSUMER-HOLDS-BACK]
complaints:
  - A backlog builds up after a mass load while the target is slow
sender: {eventType: platform-event, channelName: /event/Order__e, requestBatchSize: 10}
steps:
  - start: {}
  - fault: {at: target, delay: 30s}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 100}
  - wait: 20s
  - expect: {target: 0, requests: {pubsub.fetch: {$lte: 1}}}
  - wait: 20s
  - expect: {fates: {delivered: 100}}

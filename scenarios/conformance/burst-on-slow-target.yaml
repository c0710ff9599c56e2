name: A burst arrives while the target is slow
covers: [CONSUMER-HOLDS-BACK]
tags: [drop-on-full-buffer]
complaints:
  - At peak load the consumer drops events, or runs out of memory
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - fault: {at: target, delay: 500ms}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 150}
  - wait: 1m
  - expect: {fates: {delivered: 150}}

name: The first event of a batch is slow to handle
covers: [CONSUMER-KEEPS-ORDER]
tags: [batch-delivered-out-of-order]
complaints:
  - Events are processed out of order, so stale data overwrites newer data
  - The target ends up with an outdated value after two quick edits
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, delay: 400ms}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 5}
  - wait: 1m
  - expect: {fates: {delivered: 6}, findings: {reordered: 0}}

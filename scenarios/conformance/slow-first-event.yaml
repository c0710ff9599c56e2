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
  # Calls made side by side arrive in any order, so the fault picks the first event by the end of its marker.
  - fault: {at: target, delay: 2s, when: {body: {$contains: n1x}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "n${n}x"}, as: order, count: 5}
  - wait: 1m
  - expect: {fates: {delivered: 6}, findings: {reordered: 0}}

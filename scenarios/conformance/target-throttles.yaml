name: The target answers 429 to one event
covers: [CONSUMER-RETRIES-A-THROTTLED-CALL]
tags: [unobserved]
complaints:
  - Our own consumer takes every 4xx for final, and drops events when the backend limits its rate
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, reply: {status: 429, headers: {Retry-After: "1"}, body: too many requests}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: throttled}, as: throttled}
  - expect: {requests: {target: {$gte: 2}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [first, after], dropped: [throttled]}}

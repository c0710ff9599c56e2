name: The target never answers one call
covers: [CONSUMER-TIMES-OUT-THE-TARGET]
tags: [slow, unobserved]
complaints:
  - Our own consumer stands still for days in one HTTP call that has no timeout
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: unanswered}, as: unanswered}
  - expect: {requests: {target: {$gte: 2}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - wait: 6m
  - expect: {fates: {delivered: [first, after], dropped: [unanswered]}, within: 6m}

name: A reconnect follows many events
covers: [CONSUMER-REPEATS-LITTLE]
tags: [resubscribe-from-configured-position]
complaints:
  - After a reconnect we get duplicates of everything since the start
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub], vars: {stream: pubsub.stream, error: service.unavailable}}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {stream: cometd.poll, error: unknown-client}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: old}, as: old, count: 10}
  - expect: {fates: {delivered: 10}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: recent}, as: recent}
  - expect: {fates: {delivered: 11}}
  - fault: {at: "${stream}", error: "${error}"}
  - wait: 1m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {pending: 0}, findings: {duplicated: {$lte: 1}}}

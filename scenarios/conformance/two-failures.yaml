name: Two failures come close together
covers: [CONSUMER-ONE-SUBSCRIPTION]
tags: [two-clients-after-reconnect]
complaints:
  - After two errors in a row there are two subscriptions, and every event comes twice
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub:
    features: [pubsub]
    vars: {stream: pubsub.stream, subscribe: pubsub.subscribe, error: service.unavailable}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {stream: cometd.poll, subscribe: cometd.subscribe, error: unknown-client}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: "${subscribe}", error: "${error}"}
  - fault: {at: "${stream}", error: "${error}"}
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {pending: 0}}
  # Time for a second recovery to finish.
  - wait: 500ms
  - publish: {channel: /event/Order__e, fields: {Ref__c: second}, as: second}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: third}, as: third}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: fourth}, as: fourth}
  - expect: {fates: {pending: 0}, findings: {leaked-subscription: 0}}

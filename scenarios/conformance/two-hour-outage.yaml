name: The org refuses every subscription for two hours
covers: [CONSUMER-OUTLASTS-AN-OUTAGE]
tags: [long]
complaints:
  - The consumer never came back after a long maintenance window and had to be restarted by hand
cause: A consumer has stopped for good during a maintenance window, because it ran out of retries.
remedy: Retry without a limit on the number of tries, and with a limit on the pause.
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub:
    features: [pubsub]
    vars: {at: pubsub.subscribe, error: service.unavailable, stream: pubsub.stream, ending: service.unavailable}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {at: cometd.handshake, error: server-too-busy, stream: cometd.poll, ending: unknown-client}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}, as: before}
  - expect: {fates: {delivered: 1}}
  - fault: {at: "${at}", error: "${error}", for: 3h}
  - fault: {at: "${stream}", error: "${ending}"}
  - wait: 1h
  - publish: {channel: /event/Order__e, fields: {Ref__c: during}, as: during}
  - wait: 1h
  - heal: {}
  - wait: 15m
  - expect: {fates: {delivered: 2}, within: 15m}

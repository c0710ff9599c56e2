name: Subscribing is refused for load or a limit
covers: [CONSUMER-RETRIES-SUBSCRIBING]
tags: [subscribe-too-busy, concurrent-client-limit]
complaints:
  - The consumer gives up for good after one refused subscription
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub unavailable: {features: [pubsub], vars: {at: pubsub.subscribe, error: service.unavailable}}
  cometd too busy:
    features: [cometd]
    sender: {transport: cometd}
    vars: {at: cometd.subscribe, error: server-too-busy}
  cometd client limit:
    features: [cometd]
    sender: {transport: cometd}
    vars: {at: cometd.handshake, error: concurrent-user-limit}
steps:
  - fault: {at: "${at}", error: "${error}"}
  - start: {}
  - wait: 10m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order}
  - expect: {fates: {delivered: 1}}

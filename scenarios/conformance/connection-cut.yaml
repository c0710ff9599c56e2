name: The connection is cut, and an event is published in the gap
covers: [CONSUMER-RECONNECTS]
tags: [stream-reset-without-status]
complaints:
  - Events that were published during a network interruption are missing
  - The subscriber does not reconnect by itself after the connection is lost
cause: Salesforce or a proxy cut the connection, which clients report as RST_STREAM, GOAWAY or ECONNRESET.
remedy: Subscribe again from the latest position. Nothing is lost.
sender: {eventType: platform-event, channelName: /event/Order__e}
vars: {stream: pubsub.stream}
cases:
  pubsub reset: {features: [pubsub], vars: {cut: reset}}
  pubsub rst-stream: {features: [pubsub], symptom: rst-stream, vars: {cut: rst-stream}}
  pubsub goaway: {features: [pubsub], vars: {cut: goaway}}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {stream: cometd.poll, cut: reset}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  # Node.js never reports a reset that crosses one of its own writes, so let the consumer come to rest.
  - wait: 300ms
  - fault: {at: "${stream}", cut: "${cut}"}
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {delivered: 2}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: 3}}

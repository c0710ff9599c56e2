name: The consumer is killed in the middle of a burst
description: An observed consumer is killed and started again up to ten times while its sink grows.
covers: [CONSUMER-SAVES-AFTER-PROCESSING]
complaints:
  - A few rows are missing from our database after the consumer crashed under load
tags: [observed]
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 1000}
  - kill: {}
  - start: {}
  - wait: 1m
  - expect: {fates: {delivered: 1001}}

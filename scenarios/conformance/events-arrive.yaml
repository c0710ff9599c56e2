name: Published events reach the target
covers: [CONSUMER-EVERY-EVENT]
tags: [cookies-not-returned]
complaints:
  - We want a first check that our consumer receives anything
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 3}
  - expect: {fates: {delivered: 3}}

name: The org moves, and its replay IDs start lower
covers: [CONSUMER-FOLLOWS-A-MOVE]
tags: [org-move-invalidates-replay-ids]
complaints:
  - After an instance migration the consumer keeps offering its old replay ID, or ignores new events
org: {extends: default, replayIds: {base: 900000000}}
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - move: {base: 1000}
  - wait: 1m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after, count: 2}
  - expect: {fates: {delivered: 3}}
  - restart: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: last}, as: last}
  - expect: {fates: {delivered: 4}}

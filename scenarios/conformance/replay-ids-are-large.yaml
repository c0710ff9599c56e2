name: Replay IDs are beyond 32 bits, and gain a digit
covers: [CONSUMER-LARGE-REPLAY-IDS]
complaints:
  - Our own consumer compares replay IDs as text, and has skipped every event since they gained a digit
  - The replay ID no longer fits into the integer in which our own consumer saves it
org: {extends: default, replayIds: {base: 9999999998}}
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: longer}, as: longer}
  - expect: {fates: {delivered: 2}}
  - restart: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: 3}}
  - expect: {journal: {refused: {$not: {$contains: {replayId: {$absent: false}}}}}}

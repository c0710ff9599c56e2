name: A repeated event ID is suppressed for five minutes, and a repeated business key never
covers: [REPLAY-DUPLICATE-WINDOW]
complaints:
  - The same order is processed twice when it is published again
  - An event with a repeated ID is dropped as a duplicate
remedy: Let the target ignore a business key that it has seen.
sender:
  eventType: platform-event
  channelName: /event/Order__e
vars:
  event: {channel: /event/Order__e, eventId: 0b7c6a52-41d3-4f0e-9a57-3c1d2e8f6a01, fields: {Ref__c: A-1}}
steps:
  - start: {}
  - emit: "${event}"
  - wait: 4m59s
  - emit: "${event}"
  - expect: {target: 1, journal: {passed: [{reason: duplicate}]}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: 1}
  - wait: 1s
  - emit: "${event}"
  - expect: {target: 1}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

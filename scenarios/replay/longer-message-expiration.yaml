name: A longer Message Expiration suppresses a repeat for longer, and does not shorten retention
covers: [REPLAY-DUPLICATE-WINDOW]
complaints:
  - We raised Message Expiration, and events still expire
sender: {channelName: /event/Order__e, replayIdApproach: earliest, messageExpiration: 900000}
vars:
  event: {channel: /event/Order__e, eventId: 0b7c6a52-41d3-4f0e-9a57-3c1d2e8f6a01, fields: {Ref__c: A-1}}
steps:
  - emit: "${event}"
  - advance: 1h
  - start: {}
  - expect: {target: 1}
  - wait: 14m59s
  - emit: "${event}"
  - expect: {target: 0}
  - wait: 1s
  - emit: "${event}"
  - expect: {target: 1}

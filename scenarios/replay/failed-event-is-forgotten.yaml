name: The duplicate window forgets an event that failed
covers: [REPLAY-DUPLICATE-WINDOW]
complaints:
  - A failed event is processed again despite the duplicate check
sender:
  eventType: platform-event
  channelName: /event/Order__e
  messageExpiration: 3600000
vars:
  event: {channel: /event/Order__e, eventId: 0b7c6a52-41d3-4f0e-9a57-3c1d2e8f6a01, fields: {Ref__c: A-1}}
steps:
  - start: {}
  - fault: {at: target, reply: {status: 500}}
  - emit: "${event}"
  - emit: "${event}"
  - wait: 59m
  - emit: "${event}"
  - expect:
      messages: [{status: failed}, {status: completed}]
      fates: {dropped: 1, delivered: 1, filtered: 1}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

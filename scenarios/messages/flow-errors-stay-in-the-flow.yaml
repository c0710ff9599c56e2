name: A failure at the target does not become an error event
covers: [MESSAGES-ERRORS-RESEND-NOTHING]
complaints:
  - We expected an error event when the target failed
sender:
  eventType: platform-event
  channelName: /event/Order__e
  processErrorsAsEvent: true
steps:
  - start: {}
  - fault: {at: target, reply: {status: 500}}
  - publish: {channel: /event/Order__e, as: refused, fields: {Ref__c: refused}}
  - wait: 1m
  - expect: {messages: [{status: failed}], errors: 0, fates: {dropped: [refused]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

name: A client-managed position is saved on receipt, so a failed event is not sent again
covers: [REPLAY-SAVED-ON-RECEIPT]
complaints:
  - Events that failed while the target was down are lost and never sent again
  - SAP was unavailable for some minutes, and the orders of that period are missing
  - An order failed in the flow and is gone for good
symptom: "HTTP_500"
cause: The position was saved when the event arrived, before the target refused it.
remedy: Send it again with `orgsim resend`, queue failures in the flow, or use a managed subscription.
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - start: {}
  - fault: {at: target, reply: {status: 500}}
  - publish: {channel: /event/Order__e, as: refused, fields: {Ref__c: refused}}
  - expect: {positions: {saved: refused}, messages: [{status: failed}]}
  - restart: {}
  - publish: {channel: /event/Order__e, as: next, fields: {Ref__c: next}}
  - expect: {fates: {dropped: [refused], delivered: [next]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

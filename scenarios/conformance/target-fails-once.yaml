name: The target refuses one event
covers: [CONSUMER-RETRIES-THE-TARGET]
complaints:
  - The target system was briefly unavailable, and that event never arrived
cause: >-
  An event is missing although the next ones arrived: the target refused it, and its position had been saved
  on receipt.
remedy: Use a Salesforce-managed subscription, or a retry queue in the flow.
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, reply: {status: 503, body: try again}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: refused}, as: refused}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: [first, after], dropped: [refused]}}

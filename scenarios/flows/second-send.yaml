name: A call for a token does not deliver an event whose flow then fails
complaints:
  - The token call succeeded, but the message never reached the receiver
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - http: {url: /token, keepBody: true}
    - check: {body: {data: {payload: {Qty__c: {$gte: 1}}}}}
    - {name: Deliver, http: {url: /orders}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: good, fields: {Ref__c: A-1, Qty__c: 1}}
  - publish: {channel: /event/Order__e, as: empty, fields: {Ref__c: A-2, Qty__c: 0}}
  - expect: {fates: {delivered: [good], dropped: [empty]}}

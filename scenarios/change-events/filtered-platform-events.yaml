name: A channel of platform events lets only matching ones by
covers: [CONSUMER-EVERY-EVENT]
complaints:
  - Only some of the platform events arrive on our custom channel
org:
  extends: default
  channels:
    Large__chn: {members: {Order__e: {filterExpression: "Qty__c >= 100 AND Ref__c LIKE 'DE-%'"}}}
sender: {eventType: platform-event, channelName: /event/Large__chn}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: DE-1, Qty__c: 99}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: AT-2, Qty__c: 500}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: de-3, Qty__c: 100}}
  - expect: {target: [{data: {payload: {Ref__c: de-3}}}]}

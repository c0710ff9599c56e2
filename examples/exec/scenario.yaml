# orgsim run --allow-exec examples/exec/scenario.yaml
name: Orders pass through a transformation of our own
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - exec: [node, transform.js]
    - http: {}
  onError:
    - mail: {to: warehouse@example.com, subject: "${error.text}"}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: large, fields: {Ref__c: A-1, Qty__c: 100}}
  - publish: {channel: /event/Order__e, as: blank, fields: {Ref__c: A-2}}
  - publish: {channel: /event/Order__e, as: small, fields: {Ref__c: A-3, Qty__c: 1}}
  - expect:
      target: [{order: A-1, pallets: 3}, {order: A-3, pallets: 1}]
      mail: [{subject: "NO_QUANTITY: order A-2 has no quantity"}]
      fates: {delivered: [large, small], dropped: [blank]}

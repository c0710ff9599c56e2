name: A route takes the first branch that matches, and may pass an event over
covers: [FLOW-ROUTES]
complaints:
  - The router takes the wrong branch, or ignores an event
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - route:
        - when: {body: {data: {payload: {Qty__c: 0}}}}
          steps: [{end: completed}]
        - when: {body: {data: {payload: {Qty__c: {$gte: 100}}}}}
          steps: [{set: {headers: {Desk: wholesale}}}]
    - set:
        body:
          ref: "${body.data.payload.Ref__c}"
          quantity: "${body.data.payload.Qty__c}"
          note: "Order ${body.data.payload.Ref__c}"
          desk: "${headers.Desk?}"
    - http: {url: "/orders/${body.ref}", method: PUT}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: empty, fields: {Ref__c: A-1, Qty__c: 0}}
  - publish: {channel: /event/Order__e, as: small, fields: {Ref__c: "1042", Qty__c: 5}}
  - publish: {channel: /event/Order__e, as: large, fields: {Ref__c: 'B "3"?', Qty__c: 500}}
  - expect:
      target:
        - $exact: {ref: "1042", quantity: 5, note: Order 1042}
        - $exact: {ref: 'B "3"?', quantity: 500, note: 'Order B "3"?', desk: wholesale}
      journal:
        call: [{method: PUT, path: /orders/1042}, {path: '/orders/B "3"?'}]
      fates: {filtered: [empty], delivered: [small, large]}

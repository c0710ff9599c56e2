name: One topic's stream stalls for a minute, and the other is not held up
covers: [CONSUMER-KEEPS-ORDER]
complaints:
  - One topic lags behind while the others are on time
sender:
  - {name: orders, eventType: platform-event, channelName: /event/Order__e}
  - {name: changes, eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - fault: {at: pubsub.stream, when: {topic: /event/Order__e}, delay: 1m, chunk: 7}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "A-${n}"}, count: 2}
  - create: {object: Account, fields: {Name: Elbtal}}
  - wait: 59s
  - expect: {messages: [{channel: changes}]}
  - wait: 1s
  - expect:
      messages: [{body: {data: {payload: {Ref__c: A-1}}}}, {body: {data: {payload: {Ref__c: A-2}}}}]
      errors: 0

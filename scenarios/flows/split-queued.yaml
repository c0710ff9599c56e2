name: An event whose parts go through a queue is delivered when the last has left it
complaints:
  - One of the split messages is stuck in the JMS queue, and the others went through
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - set: {body: "${body.data.payload.Ref__c}"}
    - split: {separator: ",", steps: [{check: {body: {$not: bad}}}, {enqueue: parts}]}
  processes:
    deliver: [{http: {}}]
  queues:
    parts: {consumer: true, call: deliver, maxRetries: 1}
cases:
  the retry succeeds: {vars: {parts: "a,b,c", refusals: 1, first: [a, c], later: [b], fate: delivered}}
  the retries run out: {vars: {parts: "a,b,c", refusals: 2, first: [a, c], later: [], fate: dead-lettered}}
  a part is never queued: {vars: {parts: "a,b,bad", refusals: 1, first: [a], later: [b], fate: dropped}}
steps:
  - start: {}
  - fault: {at: target, when: {body: b}, times: "${refusals}", reply: {status: 503}}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: "${parts}"}}
  - expect: {target: "${first}", fates: {pending: [order]}}
  - wait: 1m
  - expect: {target: "${later}", fates: {"${fate}": [order]}}

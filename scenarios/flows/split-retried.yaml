name: A split event that is queued whole is delivered by its retry
complaints:
  - After a retry the first parts of a split message arrive twice
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - set: {body: "${body.data.payload.Ref__c}"}
    - split: {separator: ",", steps: [{http: {}}]}
  onError: [{enqueue: retry}]
  queues: {retry: {}}
steps:
  - start: {}
  - fault: {at: target, after: 1, reply: {status: 503}}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: "a,b,c"}}
  - expect: {target: [a], fates: {pending: [order]}}
  - wait: 1m
  - expect: {target: [a, b, c], fates: {duplicated: [order]}}

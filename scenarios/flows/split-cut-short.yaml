name: A kill between two parts loses a split event
complaints:
  - After a crash the receiver has only the first lines of a split message
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - set: {body: "${body.data.payload.Ref__c}"}
    - split: {separator: ",", steps: [{http: {}}]}
steps:
  - start: {}
  - fault: {at: target, silence: true, phase: after}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: "a,b,c"}}
  - kill: {}
  - start: {}
  - expect: {journal: {call: [{body: a}]}, fates: {dropped: [order]}}

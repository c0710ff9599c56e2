name: A split event is delivered only when all of its parts are
complaints:
  - Only some items of an order arrived after the splitter
  - The splitter stopped halfway, and the rest of the lines are missing
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - set: {body: "${body.data.payload.Ref__c}"}
    - split: {separator: ",", stopOnError: "${stop}", steps: [{call: part}]}
  processes:
    part:
      steps:
        - route: [{when: {body: skip}, steps: [{end: completed}]}]
        - check: {body: {$not: bad}}
        - http: {}
      onError: "${handler}"
vars: {stop: true, handler: null, fate: dropped}
cases:
  all parts: {vars: {parts: "a,b,c", sent: [a, b, c], fate: delivered}}
  the last is passed over: {vars: {parts: "a,b,skip", sent: [a, b], fate: delivered}}
  an error between two parts: {vars: {parts: "a,bad,c", sent: [a]}}
  an error in the last part: {vars: {parts: "a,b,bad", sent: [a, b]}}
  the others go on: {vars: {parts: "a,bad,c", sent: [a, c], stop: false}}
  the first fails and one is left: {vars: {parts: "bad,c", sent: [c], stop: false}}
  a handler hides the error: {vars: {parts: "a,bad,c", sent: [a, c], handler: []}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: "${parts}"}}
  - expect:
      target: "${sent}"
      fates: {"${fate}": [order]}

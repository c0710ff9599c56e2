name: A schema comes late, and the events wait for it in order
covers: [CONSUMER-KEEPS-ORDER]
complaints:
  - The first events are delayed while the schema is fetched
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - fault: {at: pubsub.getSchema, delay: 5s, phase: "${phase}"}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "A-${n}"}, count: 2}
  - expect: {target: 0}
  - wait: 5s
  - expect:
      target: [{data: {payload: {Ref__c: A-1}}}, {data: {payload: {Ref__c: A-2}}}]
cases:
  the request is held: {vars: {phase: before}}
  the reply is held: {vars: {phase: after}}

name: Latest, Earliest and Custom each choose the first event
covers: [REPLAY-FIRST-POSITION, REPLAY-CUSTOM-EXCLUSIVE]
complaints:
  - Existing events are not read at the first start
  - We want to replay past events
remedy: Set replayIdApproach to earliest or custom before the first start.
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - publish: {channel: /event/Order__e, as: second, fields: {Ref__c: second}}
  - start: {replayIdApproach: latest}
  - publish: {channel: /event/Order__e, as: third, fields: {Ref__c: third}}
  - expect: {target: [{data: {payload: {Ref__c: third}}}]}

  - restart: {replayIdApproach: earliest, subscriptionBehaviourOnReset: configured-value}
  - expect:
      target:
        - data: {payload: {Ref__c: first}}
        - data: {payload: {Ref__c: second}}
        - data: {payload: {Ref__c: third}}

  - restart: {replayIdApproach: custom, replayId: "${first}"}
  - expect:
      target:
        - data: {payload: {Ref__c: second}}
        - data: {payload: {Ref__c: third}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

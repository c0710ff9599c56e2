name: The first start takes only new events, and a failed connection loses none
covers: [CONNECTOR-REPLAY]
complaints:
  - Events from before the first start are not received
sender: {channelName: /event/Order__e, transport: cometd, maxPositionAge: 24h, persistentDedupe: true}
steps:
  - publish: {channel: /event/Order__e, fields: {Ref__c: before the first start}}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - fault: {at: cometd.poll, cut: refuse, for: 5m}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - wait: 15m
  - kill: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-3}}
  - start: {}
  - expect:
      target:
        - data: {payload: {Ref__c: A-1}}
        - data: {payload: {Ref__c: A-2}}
        - data: {payload: {Ref__c: A-3}}

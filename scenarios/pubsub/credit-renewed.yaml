name: 350 events arrive, though only 100 can be requested at a time
tags: [credit-not-renewed]
covers: [CONSUMER-KEEPS-REQUESTING]
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 350}
  - expect:
      fates: {delivered: 350}
      requests: {pubsub.subscribe: 1, pubsub.fetch: {$gte: 3}}

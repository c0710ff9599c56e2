name: 350 events arrive, though only 100 can be requested at a time
tags: [credit-not-renewed]
covers: [CONSUMER-KEEPS-REQUESTING]
complaints:
  - The subscription stops after exactly 100 events
  - The client gets the first hundred events, or as many as it requested, and then no more
remedy: Send another FetchRequest before the requested events run out.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 350}
  - expect:
      fates: {delivered: 350}
      requests: {pubsub.subscribe: 1, pubsub.fetch: {$gte: 3}}

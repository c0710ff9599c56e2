name: More events than one request can ask for
covers: [CONSUMER-KEEPS-REQUESTING]
tags: [credit-not-renewed]
complaints:
  - The consumer stops after the first 100 events of a backlog
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 350}
  - expect: {fates: {delivered: 350}}

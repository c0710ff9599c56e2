name: The consumer dies at each write, send and rename that follows an event
covers: [CONSUMER-SURVIVES-ANY-CRASH]
complaints:
  - The position file is empty after a crash and the consumer no longer starts
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  # A consumer that saves its position on a timer has one to lose by then.
  - wait: 40s
  # Two come together, so that the position of a batch cannot be saved with its first event.
  - publish: {channel: /event/Order__e, fields: {Ref__c: interrupted}, as: interrupted, count: 2}
  - kill: {atEveryWrite: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: whileDead}, as: whileDead}
  - start: {}
  - expect: {fates: {delivered: 4}}

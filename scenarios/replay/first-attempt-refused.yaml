name: A channel at Latest whose first attempt is refused gets what was published since its start, and nothing older
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - Events are missing from the time before the first successful connection
sender:
  eventType: platform-event
  channelName: /event/Order__e
  safeguards: true
steps:
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - fault: {at: "${subscribe}", error: SERVER_UNAVAILABLE}
  - start: {}
  - publish: {channel: /event/Order__e, as: meanwhile, fields: {Ref__c: meanwhile}}
  - wait: 10s
  - expect: {target: 1, fates: {delivered: [meanwhile]}}
cases:
  pubsub: {vars: {subscribe: pubsub.subscribe}}
  cometd: {vars: {subscribe: cometd.subscribe}, sender: {transport: cometd}}

name: Max Network Delay changes no wait
covers: [REPLAY-NETWORK-DELAY]
complaints:
  - Changing Max Network Delay makes no difference
sender:
  eventType: platform-event
  channelName: /event/Order__e
  maxNetworkDelay: 1000
steps:
  - fault: {at: "${subscribe}", delay: 20s}
  - start: {}
  - wait: 5m
  - publish: {channel: /event/Order__e, as: later, fields: {Ref__c: later}}
  - expect: {errors: 0, requests: {"${subscribe}": 1}, fates: {delivered: [later]}}
cases:
  pubsub: {vars: {subscribe: pubsub.subscribe}}
  cometd: {vars: {subscribe: cometd.subscribe}, sender: {transport: cometd}}

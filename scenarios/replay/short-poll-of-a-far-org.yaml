name: A poll that is shorter than a round trip to the org still receives events
complaints: [Polls never bring anything over our slow connection]
org: {extends: default, latency: 2s, managedSubscriptions: {AccountChangesToCustomerMaster: {defaultReplay: EARLIEST}}}
sender: {operation: polling, pollWaitTime: 1000}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - start: {}
  - trigger: {}
  - wait: 1m
  - expect: {target: 1, runs: [{status: completed, messages: 1}]}
cases:
  pubsub: {sender: {channelName: /data/AccountChangeEvent, replayIdApproach: earliest}}
  cometd: {sender: {channelName: /data/AccountChangeEvent, replayIdApproach: earliest, transport: cometd}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}

name: With safeguards, a restart before the first event loses nothing, and lets in nothing older
covers: [REPLAY-LATEST-ANCHOR]
complaints: [Changes made while the new flow was being redeployed never arrived]
sender: {safeguards: true}
steps:
  - create: {object: Account, count: 3, fields: {Name: "Before ${n}"}}
  - start: {}
  - kill: {}
  - start: {}
  - kill: {}
  - create: {object: Account, as: between, fields: {Name: Between}}
  - start: {}
  - expect:
      target: 1
      fates: {delivered: [between]}
      journal: {passed: 3} # The older events are read once, not at each start.
cases:
  pubsub: {sender: {channelName: /data/AccountChangeEvent}}
  cometd: {sender: {channelName: /data/AccountChangeEvent, transport: cometd}}
  push-topic: {sender: {channelName: /topic/Account}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}

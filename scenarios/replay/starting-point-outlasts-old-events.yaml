name: The starting point still holds once the older events that were passed over have expired
covers: [REPLAY-LATEST-ANCHOR]
complaints: [The first order on a quiet topic went missing after a restart days later]
sender: {safeguards: true}
steps:
  - create: {object: Account, fields: {Name: Before}}
  - advance: 70h
  - start: {}
  - restart: {}
  - stop: {}
  - create: {object: Account, as: between, fields: {Name: Between}}
  - advance: 5h
  - start: {}
  - expect: {target: 1, errors: 0, fates: {delivered: [between]}}
cases:
  pubsub: {sender: {channelName: /data/AccountChangeEvent}}
  cometd: {sender: {channelName: /data/AccountChangeEvent, transport: cometd}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}

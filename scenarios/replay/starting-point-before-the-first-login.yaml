name: With safeguards, what is published while the first login fails still arrives
covers: [REPLAY-LATEST-ANCHOR]
complaints: [The flow was deployed during a Salesforce maintenance window and the first changes are missing]
sender: {safeguards: true}
steps:
  - fault: {at: oauth.token, error: maintenance, for: 5m}
  - start: {}
  - wait: 1m
  - create: {object: Account, as: meanwhile, fields: {Name: Meanwhile}}
  - wait: 10m
  - expect: {target: 1, fates: {delivered: [meanwhile]}}
cases:
  pubsub: {sender: {channelName: /data/AccountChangeEvent}}
  cometd: {sender: {channelName: /data/AccountChangeEvent, transport: cometd}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}

name: After a restart on a quiet topic, the sender commits a keep-alive and goes on managed
covers: [REPLAY-LATEST-ANCHOR]
complaints: [The log shows a failed commit every two minutes although nothing is published]
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
steps:
  - start: {}
  - restart: {}
  - wait: 10m
  - create: {object: Account, as: first, fields: {Name: Elbtal}}
  - expect:
      errors: 0
      positions: {committed: first}
      journal: {subscribed: [{from: latest}, {from: earliest}, {from: latest}, {from: committed}]}

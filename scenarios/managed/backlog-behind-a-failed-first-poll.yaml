name: A poll finds the subscription's backlog, though its first attempt failed and nothing new has come
complaints: [Polls complete with no messages although the managed subscription has a backlog]
sender: {name: old, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Committed}}
  - stop: {}
  - create: {object: Account, count: 3, fields: {Name: "Backlog ${n}"}}
  - fault: {at: pubsub.subscribe, cut: reset}
  - start: {operation: polling, safeguards: true}
  - trigger: {}
  - wait: 2m
  - trigger: {}
  - wait: 2m
  - expect: {target: 4, fates: {delivered: 4}}

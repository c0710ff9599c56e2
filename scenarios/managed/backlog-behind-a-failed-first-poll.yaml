name: A poll finds the subscription's backlog, though its first attempt failed and nothing new has come
complaints: [Polls complete with no messages although the managed subscription has a backlog]
sender:
  - {name: old, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
  - name: new
    subscriptionModel: salesforce-managed
    managedSubscriptionName: AccountChangesToCustomerMaster
    operation: polling
    safeguards: true
steps:
  - start: {name: old}
  - create: {object: Account, fields: {Name: Committed}}
  - stop: {name: old}
  - create: {object: Account, count: 3, fields: {Name: "Backlog ${n}"}}
  - fault: {at: pubsub.subscribe, cut: reset}
  - start: {name: new}
  - trigger: {}
  - wait: 2m
  - trigger: {}
  - wait: 2m
  - expect: {target: 4, fates: {delivered: 4, pending: 3}} # They are pending for `old`, which is stopped.

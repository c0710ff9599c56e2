name: A new sender that is cut off at once still gets the backlog behind its predecessor's commit
description: The new sender knows of no commit, but the org has one, and what waits behind it must not be passed.
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - A new installation takes over a managed subscription with a backlog
sender:
  - {name: old, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
  - {name: new, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
steps:
  - start: {name: old}
  - create: {object: Account, fields: {Name: Committed}}
  - stop: {name: old}
  - create: {object: Account, fields: {Name: Backlog}}
  - fault: {at: pubsub.subscribe, cut: reset}
  - start: {name: new}
  - create: {object: Account, as: newest, fields: {Name: Newest}}
  - wait: 1m
  - expect:
      target: {$contains: {data: {payload: {Name: Backlog}}}}
      positions: {committed: newest}
      fates: {delivered: 3, duplicated: 0, pending: 2} # pending for `old`, which is stopped

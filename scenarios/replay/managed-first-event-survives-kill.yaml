name: A kill during the very first event of a managed subscription loses nothing
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - The sender crashed on the very first event of a managed subscription
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
  safeguards: true
steps:
  - create: {object: Account, fields: {Name: Before the start}}
  - start: {}
  - fault: {at: target, silence: true}
  - create: {object: Account, as: first, fields: {Name: Elbtal}}
  - kill: {}
  - create: {object: Account, as: meanwhile, fields: {Name: Havel}}
  - start: {}
  - wait: 10s
  - expect: {target: 2, fates: {delivered: [first, meanwhile]}, positions: {committed: meanwhile}}

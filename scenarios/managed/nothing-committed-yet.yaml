name: With nothing committed, every start is at LATEST again
covers: [MANAGED-SUPPLIES-START]
complaints:
  - A new managed subscription loses the events between its first restarts
remedy: Set the subscription's defaultReplay to EARLIEST.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
steps:
  - start: {}
  - kill: {}
  - create: {object: Account, as: missed, fields: {Name: Elbtal}}
  - start: {}
  - expect:
      journal: {subscribed: [{from: latest}, {from: latest}]}
      fates: {skipped: [missed]}

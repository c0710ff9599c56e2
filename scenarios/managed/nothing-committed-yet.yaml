name: With nothing committed, every start is at LATEST again
covers: [MANAGED-SUPPLIES-START]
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

name: After an org move a managed subscription recovers, and commits a lower replay ID
covers: [CONSUMER-FOLLOWS-A-MOVE]
complaints:
  - What happens to a managed subscription when the org is migrated?
org: {extends: default, replayIds: {base: 900000}}
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - move: {base: 10}
  - update: {record: elbtal, fields: {Phone: 030 1}, as: moved}
  - wait: 30s
  - expect:
      journal: {subscribed: [{from: latest}, {from: earliest, recovered: true}]}
      positions: {committed: 11}
      fates: {delivered: 2}

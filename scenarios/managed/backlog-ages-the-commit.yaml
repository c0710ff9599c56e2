name: With safeguards, a commit is as old as its event, however recently it was made
complaints: [The sender caught up after an outage and lost the events of a short stop on the next day]
org:
  extends: default
  managedSubscriptions: {AccountChangesToCustomerMaster: {errorRecoveryReplay: LATEST}}
sender: {safeguards: true, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 1}}
  - advance: 60h
  - start: {}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 2}}
  - advance: 20h
  - start: {}
  - wait: 1m
  - expect: {fates: {delivered: 3}, target: 3}

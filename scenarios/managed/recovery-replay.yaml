name: When the commit has expired, the subscription's recovery setting decides, without any error
covers: [MANAGED-SUPPLIES-START]
complaints:
  - After a long outage the managed subscription skipped events without any error
remedy: Set the subscription's errorRecoveryReplay to EARLIEST.
org:
  extends: default
  managedSubscriptions:
    AccountChangesToCustomerMaster: {errorRecoveryReplay: "${recovery}"}
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
cases:
  earliest: {vars: {recovery: EARLIEST, fates: {delivered: 2, expired: [old]}}}
  latest: {vars: {recovery: LATEST, fates: {delivered: 1, expired: [old], skipped: [retained]}}}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 1}, as: old}
  - advance: 73h
  - update: {record: elbtal, fields: {Phone: 030 2}, as: retained}
  - start: {}
  - expect: {errors: 0, fates: "${fates}"}

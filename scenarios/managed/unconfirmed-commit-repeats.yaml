name: An event comes again when the sender dies before its commit is stored
covers: [MANAGED-MAY-REPEAT]
complaints:
  - We get an order twice after a crash or restart
  - Duplicate messages reach the target
  - The same event is delivered more than once
symptom: The replay ID could not be committed.
cause: The target had the event, but the org never stored the commit, so the next stream began before it.
remedy: Make the receiver idempotent, by record ID, transaction key and sequence number.
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
steps:
  - start: {}
  - fault: {at: pubsub.commit, error: managed.subscription.commit.failed}
  - publish: {channel: /event/Order__e, fields: {Ref__c: twice}, as: twice}
  - expect: {target: 1, positions: {committed: null}}
  - kill: {}
  - start: {}
  - expect: {fates: {duplicated: [twice]}, positions: {committed: twice}}

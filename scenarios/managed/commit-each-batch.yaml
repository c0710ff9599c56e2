name: After each batch, a commit needs a batch of successes and nothing in flight
covers: [MANAGED-COMMITS-EACH-BATCH]
complaints:
  - The committed position lags behind the processed events
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
  commitStrategy: each-batch
  requestBatchSize: 3
  concurrency: 3
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 2}
  - expect: {target: 2, positions: {committed: null}}
  - fault: {at: target, delay: 5s}
  - publish: {channel: /event/Order__e, fields: {Ref__c: third}, as: third}
  - expect: {positions: {committed: null}}
  - wait: 5s
  - expect: {positions: {committed: third}, requests: {pubsub.commit: 1}}

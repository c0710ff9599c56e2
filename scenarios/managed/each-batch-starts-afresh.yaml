name: After a commit, the next one needs a whole batch again
description: What led to the last commit, a full batch or a keep-alive, does not count towards the next.
covers: [MANAGED-COMMITS-EACH-BATCH]
complaints:
  - The last few events of a batch stay uncommitted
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
cases:
  after a batch: {vars: {occasion: {publish: {channel: /event/Order__e, count: 3, fields: {Ref__c: "A-${n}"}}}}}
  after a keep-alive: {vars: {occasion: {wait: 3m}}}
steps:
  - start: {}
  - ${occasion}
  - expect: {requests: {pubsub.commit: 1}}
  - publish: {channel: /event/Order__e, count: 2, fields: {Ref__c: "B-${n}"}}
  - expect: {requests: {pubsub.commit: 1}}
  - publish: {channel: /event/Order__e, as: third, fields: {Ref__c: B-3}}
  - expect: {requests: {pubsub.commit: 2}, positions: {committed: third}}

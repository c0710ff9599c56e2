name: A remainder short of a batch is committed on a keep-alive, or on close
covers: [MANAGED-COMMITS-REMAINDER]
complaints:
  - The commit of the last events comes minutes late
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
  commitStrategy: each-batch
cases:
  keep-alive: {vars: {occasion: {wait: 3m}}}
  close: {vars: {occasion: {stop: {}}}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 2}
  - expect: {target: 2, requests: {pubsub.commit: 0}}
  - ${occasion}
  - expect: {journal: {committed: {$contains: {after: 2}}}}

name: Events in flight together share one commit, after the slowest
covers: [MANAGED-COMMITS-EACH-EVENT, CONSUMER-MANAGED-COMMITS-LAST]
complaints:
  - With parallel processing there are fewer commits than events
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
  concurrency: 3
steps:
  - start: {}
  - fault: {at: target, delay: 5s}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 3, as: orders}
  - expect: {target: 2, positions: {committed: null}}
  - wait: 5s
  - expect: {target: 1, positions: {committed: "orders[3]"}, requests: {pubsub.commit: 1}}

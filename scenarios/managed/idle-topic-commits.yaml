name: On an idle topic, committing keep-alives holds off the 30-minute deadline
covers: [MANAGED-COMMIT-DEADLINE]
complaints:
  - Will a managed subscription be closed when there are no events for half an hour?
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
  - wait: 45m
  - expect: {errors: 0, requests: {pubsub.subscribe: 1, pubsub.commit: {$gte: 1}}}

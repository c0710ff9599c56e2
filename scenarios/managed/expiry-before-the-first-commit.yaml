name: Events that expire while the first commit goes unanswered are not blamed on a start at Latest
complaints: [The org never confirmed the first commit and three days later the waiting events were gone]
org:
  extends: default
  managedSubscriptions: {Orders: {topicName: /event/Order__e, defaultReplay: LATEST, errorRecoveryReplay: EARLIEST}}
sender:
  safeguards: true
  operation: polling
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
steps:
  - start: {}
  - fault: {at: pubsub.commit, silence: true}
  - publish: {channel: /event/Order__e, as: first}
  - publish: {channel: /event/Order__e, as: second}
  - trigger: {}
  - wait: 1s
  - expect: {fates: {delivered: [first], pending: [second]}}
  - advance: 73h
  - wait: 10m
  - expect: {fates: {delivered: [first], dropped: [second]}}

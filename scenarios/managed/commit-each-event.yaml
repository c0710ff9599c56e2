name: After each event, its position is committed
covers: [MANAGED-COMMITS-EACH-EVENT]
complaints:
  - When is the position of a managed subscription committed?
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
  - fault: {at: target, delay: 5s}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {positions: {committed: null}}
  - wait: 5s
  - expect: {positions: {committed: first}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: second}, as: second}
  - expect: {positions: {committed: second}, requests: {pubsub.commit: 2}}

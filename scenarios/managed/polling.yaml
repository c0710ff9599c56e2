name: Polling picks up from the committed position
covers: [MANAGED-POLLS]
complaints:
  - With polling, events arrive late and in bunches
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
  operation: polling
  scheduler: {every: 15m}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}}
  - wait: 16m
  - expect: {target: 1}
  - publish: {channel: /event/Order__e, fields: {Ref__c: between polls}, as: between}
  - wait: 5m
  - expect: {target: 0, fates: {pending: [between]}}
  - wait: 10m
  - expect: {fates: {delivered: 2}, positions: {committed: between}}

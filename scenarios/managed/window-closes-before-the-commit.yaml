name: An event that is still in the flow when the poll's window closes comes again with the next poll
covers: [MANAGED-MAY-REPEAT, MANAGED-POLLS]
complaints:
  - With polling, slow events are processed twice
cause: The stream was closed before the flow had ended, so there was nothing to commit on.
remedy: Make the target ignore repeats, or raise pollWaitTime above the time that the flow takes.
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
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: A-1}}
  - fault: {at: target, delay: 45s}
  - wait: 16m
  - expect: {target: 1, positions: {committed: null}}
  - wait: 15m
  - expect: {fates: {duplicated: [order]}, positions: {committed: order}}

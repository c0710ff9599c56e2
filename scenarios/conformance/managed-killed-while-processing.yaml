name: A managed consumer dies while the target is working on an event
covers: [CONSUMER-MANAGED-COMMITS-LAST]
features: [managed]
complaints:
  - A consumer of a managed subscription crashed, and one event was lost
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: interrupted}, as: interrupted}
  - expect: {requests: {target: {$gte: 2}}}
  # Time for a commit that is too early to arrive.
  - wait: 200ms
  - kill: {}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - wait: 1m
  - expect: {fates: {pending: 0}, findings: {commit-ahead: 0}}

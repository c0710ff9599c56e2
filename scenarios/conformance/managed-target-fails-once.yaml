name: The target refuses one event of a managed subscription
covers: [CONSUMER-MANAGED-KEEPS-FAILURES]
features: [managed]
complaints:
  - A failed event of a managed subscription is committed and never retried
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: target, reply: {status: 503, body: try again}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: refused}, as: refused}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {requests: {target: {$gte: 2}}}
  - wait: 200ms
  - restart: {}
  - wait: 1m
  - expect: {fates: {pending: 0}, findings: {commit-ahead: 0}}

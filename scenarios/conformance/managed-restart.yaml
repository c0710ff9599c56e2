name: A managed consumer is restarted
covers: [CONSUMER-MANAGED-RESUMES]
features: [managed]
complaints:
  - After every restart the target receives the last few events again
  - A consumer of a managed subscription repeats or misses events after a restart
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}, as: before, count: 3}
  - expect: {fates: {delivered: 3}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: recent}, as: recent}
  - expect: {fates: {delivered: 4}}
  - wait: 1m
  - expect: {requests: {pubsub.commit: {$gte: 1}}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: whileStopped}, as: whileStopped, count: 2}
  - start: {}
  - expect: {fates: {pending: 0}}

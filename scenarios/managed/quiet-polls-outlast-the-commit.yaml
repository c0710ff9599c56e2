name: With safeguards, a commit that expires on a quiet topic costs no event between two polls
complaints: [After a long weekend the polls of the managed subscription found nothing any more]
org:
  extends: default
  managedSubscriptions: {Orders: {topicName: /event/Order__e, errorRecoveryReplay: "${recovery}"}}
sender:
  safeguards: true
  operation: polling
  scheduler: {every: 1h}
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
cases:
  latest: {vars: {recovery: LATEST}}
  earliest: {vars: {recovery: EARLIEST}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: Friday}}
  - wait: 80h
  - wait: 10m
  - publish: {channel: /event/Order__e, fields: {Ref__c: Monday}, as: monday}
  - wait: 2h
  - expect: {errors: 0, positions: {committed: monday}, fates: {delivered: 2}, target: 2}

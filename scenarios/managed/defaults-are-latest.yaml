name: A subscription that names only its topic starts at LATEST, and recovers at LATEST
covers: [MANAGED-SUPPLIES-START]
complaints:
  - A new managed subscription does not deliver the earlier events
remedy: Set its defaultReplay and errorRecoveryReplay to EARLIEST.
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}
steps:
  - publish: {channel: /event/Order__e, fields: {Ref__c: before the start}}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: [{data: {payload: {Ref__c: A-1}}}]}
  - stop: {}
  - advance: 73h
  - publish: {channel: /event/Order__e, as: retained, fields: {Ref__c: A-2}}
  - start: {}
  - expect: {errors: 0, fates: {delivered: 1, skipped: [retained]}}

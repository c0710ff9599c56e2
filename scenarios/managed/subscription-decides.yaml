name: The subscription, not the sender, decides the topic and where to start
covers: [MANAGED-SUPPLIES-START]
complaints:
  - The sender's channel and replay settings are ignored with a managed subscription
remedy: Change them in the subscription itself.
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: "${from}"}
sender: {eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}
cases:
  latest: {vars: {from: LATEST, arrive: 1}}
  earliest: {vars: {from: EARLIEST, arrive: 2}}
steps:
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {target: "${arrive}", positions: {committed: after, saved: null}}

name: Request Batch Size sets how many events come at a time, and each is still a message of its own
covers: [REPLAY-BATCH-SIZE]
complaints:
  - We raised Request Batch Size, and still get one message for each event
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST}
sender: {eventType: platform-event, requestBatchSize: 2}
steps:
  - publish: {channel: /event/Order__e, count: 5, fields: {Ref__c: "A-${n}"}}
  - start: {}
  - expect:
      journal: {delivered: [{count: 2}, {count: 2}, {count: 1}]}
      target: 5
cases:
  client-managed: {sender: {channelName: /event/Order__e, replayIdApproach: earliest}}
  salesforce-managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}}

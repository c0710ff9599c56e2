name: A target so slow that the org ends the stream still gets each event once
description: The sender asks for nothing while it has no room, and the org ends a stream that is without demand for a minute.
covers: [CONSUMER-HOLDS-BACK]
complaints:
  - Salesforce closes the stream while a slow target works off the events
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST}
sender: {eventType: platform-event, requestBatchSize: 10}
steps:
  - publish: {channel: /event/Order__e, count: 30, fields: {Ref__c: "A-${n}"}}
  - fault: {at: target, delay: 40s, times: always}
  - start: {}
  - wait: 30m
  - expect: {fates: {delivered: 30}, errors: 0, requests: {pubsub.subscribe: {$gte: 2}}}
cases:
  client-managed: {sender: {channelName: /event/Order__e, replayIdApproach: earliest}}
  salesforce-managed:
    sender:
      subscriptionModel: salesforce-managed
      managedSubscriptionName: Orders
      commitStrategy: each-batch
      safeguards: true # it commits a short batch before the org ends the stream

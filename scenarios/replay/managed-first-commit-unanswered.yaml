name: The answer to a managed subscription's first commit is lost, and the events behind it still arrive
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - The first commit gets no response
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: LATEST}
sender:
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
  requestBatchSize: 2
  concurrency: 3
  safeguards: true
steps:
  - start: {}
  - fault: {at: pubsub.stream, cut: reset}
  - fault: {at: pubsub.commit, silence: true, phase: after}
  - publish: {channel: /event/Order__e, count: "${count}", fields: {Ref__c: "A-${n}"}}
  - wait: 1m
  - publish: {channel: /event/Order__e, as: last, fields: {Ref__c: last}}
  - expect: {fates: {pending: 0, duplicated: 0}, positions: {committed: last}}
cases:
  it was for the last event: {vars: {count: 3}}
  more events wait: {vars: {count: 9}}

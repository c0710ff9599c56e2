name: A stream whose commits never arrive is closed after 30 minutes
covers: [MANAGED-COMMIT-DEADLINE]
complaints:
  - The managed subscription disconnects every 30 minutes
symptom: No CommitReplayRequests sent in the last 1800 seconds. Closing managed subscription.
cause: The org heard no commit for 30 minutes. It expects one even when the topic is idle.
remedy: Commit the replay ID of each keep-alive, and subscribe again when the stream ends.
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
steps:
  - start: {}
  - fault: {at: pubsub.commit, silence: true, for: 30m}
  - wait: 31m
  - publish: {channel: /event/Order__e, fields: {Ref__c: later}, as: later}
  - expect: {requests: {pubsub.subscribe: 2}, positions: {committed: later}}

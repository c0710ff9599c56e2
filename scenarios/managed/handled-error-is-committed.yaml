name: An error that the flow handles counts as processed, and the event is gone
covers: [MANAGED-HANDLED-ERROR-COMMITS]
complaints:
  - An event failed, the error was caught, and it is never redelivered
symptom: Server too busy
cause: The exception subprocess ended normally, so the event was committed although the target never had it.
remedy: End the exception subprocess with Error End, or put the message in a retry queue first.
org:
  extends: default
  managedSubscriptions:
    Orders: {topicName: /event/Order__e, defaultReplay: EARLIEST, errorRecoveryReplay: EARLIEST}
sender:
  eventType: platform-event
  subscriptionModel: salesforce-managed
  managedSubscriptionName: Orders
flow:
  steps: [{http: {}}]
  onError: [{set: {headers: {Ignored: "yes"}}}]
steps:
  - start: {}
  - fault: {at: target, reply: {status: 503, body: Server too busy}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: refused}, as: refused}
  - expect: {positions: {committed: refused}}
  - restart: {}
  - expect: {target: 0, fates: {dropped: [refused]}}

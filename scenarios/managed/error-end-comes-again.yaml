name: A visible failure is not committed, and no later success passes it
covers: [CONSUMER-MANAGED-KEEPS-FAILURES]
complaints:
  - One failing event keeps being redelivered, and the position does not move past it
  - A bad event keeps coming back, and holds up those behind it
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
  onError: [{end: error}]
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: good}, as: good}
  - fault: {at: target, reply: {status: 503}, when: {body: {data: {payload: {Ref__c: refused}}}}, times: always}
  - publish: {channel: /event/Order__e, fields: {Ref__c: refused}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: later}}
  - wait: 1m
  - expect: {positions: {committed: good}}
  - heal: {}
  - wait: 10m
  - expect: {fates: {delivered: 3}, journal: {committed: {$contains: {after: 3}}}}

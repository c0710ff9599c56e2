name: A second consumer of one managed subscription is refused until the first leaves
covers: [MANAGED-ONE-CONSUMER]
complaints:
  - A second node or instance cannot use the same managed subscription
symptom: An active managed subscription with the same ID already exists.
cause: Another application, or an earlier deployment whose connection is still open, holds the subscription.
remedy: Give each consumer its own managed subscription. After a network loss, allow 15 minutes.
sender:
  - name: first
    eventType: change-data-capture
    subscriptionModel: salesforce-managed
    managedSubscriptionName: AccountChangesToCustomerMaster
  - name: second
    eventType: change-data-capture
    subscriptionModel: salesforce-managed
    managedSubscriptionName: AccountChangesToCustomerMaster
steps:
  - start: {name: first}
  - start: {name: second}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - expect: {messages: [{channel: first}], errors: [{channel: second, type: subscription}]}
  - stop: {name: first}
  - update: {record: elbtal, fields: {Phone: 030 1}}
  - wait: 1m
  - expect: {messages: [{channel: second}], fates: {delivered: 2, pending: 1}} # the first channel never sees it

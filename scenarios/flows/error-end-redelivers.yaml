name: Error End keeps the event eligible for redelivery
covers: [FLOW-ERROR-END]
complaints:
  - A failed event is delivered again and again
org: {extends: default, managedSubscriptions: {AccountChangesToCustomerMaster: {defaultReplay: EARLIEST}}}
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow:
  extends: customer-master
  onError: [{mail: {to: support@example.com}}, {end: error}]
steps:
  - start: {}
  - fault: {at: target, reply: {status: 503}}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - expect:
      messages: [{status: failed, error: {code: HTTP_503}}]
      mail: 1
      fates: {pending: [elbtal]}
  - restart: {}
  - expect: {positions: {committed: elbtal}, fates: {delivered: [elbtal]}, reconciled: Account}

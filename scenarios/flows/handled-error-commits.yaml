name: An error that the flow handles is committed, and never comes again
covers: [FLOW-HANDLED-COMMITS]
complaints:
  - The message is shown as completed, but the target never got it
  - The exception subprocess swallows the error
symptom: HTTP_503
cause: The exception subprocess reached its end, so the sender counted the event as processed.
remedy: End the exception subprocess with Error End, or queue the message in it.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow:
  extends: customer-master
  onError: [{mail: {to: support@example.com}}]
steps:
  - start: {}
  - fault: {at: target, reply: {status: 503}}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - restart: {}
  - expect:
      messages: [{status: completed, handled: true, error: {code: HTTP_503}}]
      mail: [{subject: {$contains: HTTP_503}, body: {$contains: "Step: Deliver Customer Changes"}}]
      positions: {committed: elbtal}
      fates: {dropped: [elbtal]}

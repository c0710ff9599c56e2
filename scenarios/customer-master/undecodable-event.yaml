name: An event that cannot be decoded is skipped, and its diagnostic is no customer change
tags: [tutorial]
covers: [TUTORIAL-DIAGNOSTICS]
complaints:
  - One change never reached the ERP, and the log has a decoding error
symptom: the message is a diagnostic of the sender
cause: The sender skipped and committed an event that it could not decode, and sent a diagnostic into the flow.
remedy: Route on CamelSalesforceErrorEvent before the transformation, and reconcile the record.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
  processErrorsAsEvent: true
flow: customer-master
steps:
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - start: {}
  - emit: {object: Account, changeType: UPDATE, recordIds: ["${elbtal}"], truncate: 5, as: broken}
  - update: {record: elbtal, as: edit, fields: {Phone: +49-30-555-0900}}
  - expect:
      errors: [{type: decoding}]
      messages:
        - {headers: {CamelSalesforceErrorEvent: true}, status: failed, error: {code: TRANSFORM_REJECTED}}
        - {status: completed}
      target: 1
      positions: {committed: edit}
      fates: {dropped: [broken], delivered: [edit]}

name: A cleared phone reaches the customer master as null
tags: [tutorial]
covers: [TUTORIAL-CLEAR-IS-NULL]
complaints:
  - The cleared phone is still in SAP
  - A value that was deleted in Salesforce stays in the ERP
  - We emptied a field, and the other system keeps its old value
remedy: Send null for each field that nulledFields names.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - start: {}
  - update: {record: elbtal, fields: {Phone: null}}
  - expect:
      messages:
        - body:
            data:
              payload:
                Phone: null
                Website: {$absent: true}
                ChangeEventHeader: {changedFields: {$contains: Phone}, nulledFields: [Phone]}
      target:
        - items: [{reference: "${elbtal}", operation: UPDATE, fields: {$exact: {Phone: null}}}]

name: The customer master follows an Account from creation through the recycle bin
tags: [tutorial]
covers: [TUTORIAL-LIFE-CYCLE]
complaints:
  - A deleted or restored customer has the wrong status in the ERP
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}
  - delete: {record: elbtal}
  - expect:
      target:
        - items: [{operation: CREATE, fields: {$exact: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}}]
        - items: [{operation: DELETE, fields: {$exact: {}}}]
      reconciled: Account
  - undelete: {record: elbtal}
  - expect:
      target:
        - items: [{operation: UNDELETE, fields: {$exact: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}}]
      reconciled: Account

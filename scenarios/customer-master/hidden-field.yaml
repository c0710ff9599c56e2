name: A field that the run-as user cannot read never reaches the customer master
tags: [tutorial]
covers: [TUTORIAL-NEEDS-PERMISSIONS]
complaints:
  - One field is never updated in the ERP, while the others are
cause: Change events leave out the fields that the subscriber may not read, without any error.
remedy: Give the run-as user read access to Name, Phone and Website.
org: {extends: default, users: {integration: {objects: {Account: {hiddenFields: [Phone]}}}}}
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - start: {}
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - expect:
      target: [{items: [{fields: {$exact: {Name: Elbtal Baustoffhandel, Website: https://example.com}}}]}]

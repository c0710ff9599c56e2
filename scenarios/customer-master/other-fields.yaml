name: A change that touches none of the three fields sends an item with no fields
description: The tutorial promises one item for each Account. The empty item still moves the customer's version on.
tags: [tutorial]
covers: [TUTORIAL-ONLY-CHANGED-FIELDS]
complaints:
  - The ERP is called with no fields in the item when some other field changes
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
  - update: {record: elbtal, as: edit, fields: {Industry: Construction}}
  - expect:
      target:
        - items: [{reference: "${elbtal}", operation: UPDATE, fields: {$exact: {}}}]
      positions: {committed: edit}

name: One save of several fields is one item, with only Name, Phone and Website
tags: [tutorial]
covers: [TUTORIAL-ONLY-CHANGED-FIELDS]
complaints:
  - Only name, phone and website reach the ERP, and no other field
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
  - update:
      record: elbtal
      fields: {Name: 'Elbtal "Süd" & Söhne', Phone: +49-30-555-0900, Website: null, Industry: Construction}
  - expect:
      target:
        - items: [{fields: {$exact: {Name: 'Elbtal "Süd" & Söhne', Phone: +49-30-555-0900, Website: null}}}]

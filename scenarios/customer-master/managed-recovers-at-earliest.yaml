name: The tutorial's subscription recovers at EARLIEST when its position has expired
tags: [tutorial]
covers: [TUTORIAL-EXPIRED-POSITION]
complaints:
  - The managed subscription was offline for more than three days
cause: The flow was stopped for longer than the 72 hours for which Salesforce keeps change events.
remedy: Recovery at EARLIEST saves what is still retained. Reconcile the rest.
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
  - expect: {target: 1}
  - stop: {}
  - update: {record: elbtal, as: first, fields: {Phone: +49-30-555-0900}}
  - advance: 4d
  - update: {record: elbtal, as: last, fields: {Website: https://example.org}}
  - start: {}
  - expect:
      target: [{items: [{fields: {$exact: {Website: https://example.org}}}]}]
      fates: {delivered: [elbtal, last], expired: [first]}

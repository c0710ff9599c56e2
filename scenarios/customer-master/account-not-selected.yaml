name: No change is published until Account is selected for Change Data Capture
tags: [tutorial]
covers: [TUTORIAL-NEEDS-SELECTION]
org: {extends: default, changeDataCapture: [Contact]}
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
      journal: {published: [{type: push-topic}], subscribed: 0}
      target: 0
  - define: {changeDataCapture: [Contact, Account]}
  - wait: 2m
  - update: {record: elbtal, fields: {Phone: +49-30-555-0900}}
  - expect:
      target: [{items: [{fields: {$exact: {Phone: +49-30-555-0900}}}]}]

name: No change is published until Account is selected for Change Data Capture
tags: [tutorial]
covers: [TUTORIAL-NEEDS-SELECTION]
complaints:
  - We change accounts and no event is published at all
  - Nothing arrives for one object
  - Accounts and contacts work, but there are no events for leads, cases or opportunities
remedy: Select the object for Change Data Capture in Setup.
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

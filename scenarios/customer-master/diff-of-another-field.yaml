name: A diff of some other field does not fail the transformation
tags: [tutorial]
covers: [TUTORIAL-REFUSES-INCOMPLETE-EVENTS]
complaints:
  - Does a diff in the description break the transformation?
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
  - emit:
      object: Account
      changeType: UPDATE
      recordIds: ["${elbtal}"]
      fields: {Phone: +49-30-555-0900, Description: {diff: "--- \n+++ 1\n@@ -1 +1 @@\n-a\n+b"}}
  - expect:
      messages: [{body: {data: {payload: {ChangeEventHeader: {diffFields: [Description]}}}}}]
      target: [{items: [{fields: {$exact: {Phone: +49-30-555-0900}}}]}]

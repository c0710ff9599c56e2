name: The transformation refuses an event that does not carry the values
description: Nothing reaches the mock, and the subscription stays before the event until somebody has looked at it.
tags: [tutorial]
covers: [TUTORIAL-REFUSES-INCOMPLETE-EVENTS]
complaints:
  - The transformation rejects a gap event or a diff, and the message fails
symptom: TRANSFORM_REJECTED
cause: Salesforce sent a gap or overflow event, or a diff, from which no customer item can be built.
remedy: Route such events before the transformation, and read their records from the org again.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
cases:
  gap: {vars: {why: GAP_UPDATE, event: {object: Account, changeType: GAP_UPDATE, recordIds: [001000000000001AAA]}}}
  overflow:
    vars: {why: GAP_OVERFLOW, event: {object: Account, changeType: GAP_OVERFLOW, recordIds: ["000000000000000AAA"]}}
  diff of Website:
    vars:
      why: Website arrived as a diff
      event:
        object: Account
        changeType: UPDATE
        recordIds: [001000000000001AAA]
        fields: {Website: {diff: "--- \n+++ 1\n@@ -1 +1 @@\n-a\n+b"}}
steps:
  - start: {}
  - emit: "${event}"
  - expect:
      messages: [{status: failed, error: {code: TRANSFORM_REJECTED, text: {$contains: "${why}"}}}]
      target: 0
      fates: {pending: 1}

name: A wrong path shows in the call log and in the failed message
tags: [tutorial]
covers: [TUTORIAL-TROUBLE-CAN-BE-LOCATED]
complaints:
  - The target answers 404
  - Every call to the receiver fails with 404 Not Found
symptom: HTTP_404
cause: The receiver's address has a path for which the mock has no saved example.
remedy: Compare the path in the call log with /api/account-changes. The change waits in the subscription meanwhile.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow:
  steps:
    - transform: customer-changes
    - {name: Deliver Customer Changes, http: {url: /api/account-change}}
steps:
  - fault:
      at: target
      when: {path: {$not: /api/account-changes}}
      reply: {status: 404, body: {error: no matching example}}
      times: always
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - expect:
      journal: {call: [{path: /api/account-change, status: 404}]}
      messages: [{status: failed, error: {code: HTTP_404, step: Deliver Customer Changes}}]
      fates: {pending: [elbtal]}

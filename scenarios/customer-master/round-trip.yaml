name: An ERP upload travels through the org and on to the customer master
description: >-
  One channel takes uploads and hands them to SKYVVA. Its writes raise change events, which the other channel delivers.
  The first upload is large enough for baskets, and the second corrects one Account.
covers: [MASTER-RECONCILES]
complaints:
  - Changes that the ERP uploads come back to it as an echo
sender:
  - {name: erp, https: /accounts}
  - name: changes
    eventType: change-data-capture
    subscriptionModel: salesforce-managed
    managedSubscriptionName: AccountChangesToCustomerMaster
flow:
  steps:
    - route:
        - when: {channel: erp}
          steps: [{skyvva: {integration: SAP, interface: AccountContactAutoSwitch_IN, mode: auto-switch}}]
        - steps: [{transform: customer-changes}, {http: {}}]
vars:
  mapped: {object: Account, ignore: [BillingAddress, skyvvasolutions__ERP_DEBTOR_ID__c]}
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 201, contacts: 2}, reply: {status: 200}}
  - expect: {baskets: 11, target: 0}
  - reprocess: {interface: AccountContactAutoSwitch_IN}
  - expect: {records: {Account: 201, Contact: 402}, target: 201, reconciled: "${mapped}"}
  - post:
      path: /accounts
      body:
        Account:
          - {skyvvasolutions__ERP_DEBTOR_ID__c: ACC-000007, Phone: null, Website: https://example.com}
  - expect:
      target: [{items: [{fields: {$exact: {Phone: null, Website: https://example.com}}}]}]
      reconciled: "${mapped}"
      fates: {delivered: 806} # 604 uploaded records and 202 events

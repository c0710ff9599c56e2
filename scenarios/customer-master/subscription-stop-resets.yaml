name: Setting the subscription to STOP resets the replay, and skips what was saved meanwhile
tags: [tutorial]
covers: [TUTORIAL-STOP-CLEARS-POSITION]
complaints:
  - Changes are missing since the managed subscription was stopped and set to run again
cause: STOP clears the committed position, so the subscription starts at LATEST again.
remedy: Stop the flow, not the subscription. Afterwards, reconcile the records that changed in between.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}
  - stop: {}
  - define: {managedSubscriptions: {AccountChangesToCustomerMaster: {state: STOP}}}
  - update: {record: elbtal, as: meanwhile, fields: {Phone: +49-30-555-0900}}
  - expect: {target: 1, positions: {committed: null}}
  - define: {managedSubscriptions: {AccountChangesToCustomerMaster: {state: RUN}}}
  - start: {}
  - update: {record: elbtal, as: later, fields: {Website: https://example.com}}
  - expect:
      target: [{items: [{fields: {$exact: {Website: https://example.com}}}]}]
      fates: {delivered: [elbtal, later], skipped: [meanwhile]}

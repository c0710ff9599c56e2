name: A flow that has started need not be connected, and the log says why
tags: [tutorial]
covers: [TUTORIAL-TROUBLE-CAN-BE-LOCATED, TUTORIAL-NEEDS-PERMISSIONS]
complaints:
  - The flow has the status Started, but no messages arrive
  - The deployment succeeded and nothing happens
  - We receive no events at all, and see no error in the monitor
  - The subscription connects, but never shows a message
cause: The subscription's name or state, or the run-as user's access, keeps the sender from subscribing.
remedy: Look for the subscription in the log before editing, and check its name, its state and the user's permissions.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
cases:
  wrong subscription name:
    sender: {managedSubscriptionName: AccountChanges}
    vars: {error: subscription, owed: 0}
  subscription stopped:
    org: {extends: default, managedSubscriptions: {AccountChangesToCustomerMaster: {state: STOP}}}
    vars: {error: subscription, owed: 1}
  no View All on Account:
    org: {extends: default, users: {integration: {objects: {Account: {viewAll: false}}}}}
    vars: {error: subscription, owed: 1}
steps:
  - start: {}
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - expect:
      journal: {started: 1, subscribed: 0}
      errors: {$contains: {type: "${error}"}}
      target: 0
      fates: {pending: "${owed}"}

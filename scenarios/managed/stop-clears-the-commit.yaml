name: Stopping the flow keeps the committed position, but setting STOP clears it
covers: [MANAGED-STOP-CLEARS]
complaints:
  - The position was lost when the subscription's state was set to STOP and then to RUN
symptom: sfdc.platform.eventbus.grpc.managed.subscription.config.stopped
cause: STOP erases the commit, so after RUN the subscription starts at LATEST and skips what came between.
remedy: To pause, stop the flow and leave the subscription running.
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 1}, as: kept}
  - start: {}
  - expect: {target: 2, positions: {committed: kept}}
  - define: {managedSubscriptions: {AccountChangesToCustomerMaster: {state: STOP}}}
  - update: {record: elbtal, fields: {Phone: 030 2}, as: missed}
  - expect: {positions: {committed: null}}
  - define: {managedSubscriptions: {AccountChangesToCustomerMaster: {state: RUN}}}
  - wait: 5m
  - update: {record: elbtal, fields: {Phone: 030 3}}
  - expect: {fates: {delivered: 3, skipped: [missed]}}

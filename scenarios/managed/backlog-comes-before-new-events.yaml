name: A new sender takes the subscription's backlog before the changes that came after its start
complaints: [After moving to the new sender an old change overwrote a newer one in the target]
sender:
  - {name: old, subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
  - name: new
    subscriptionModel: salesforce-managed
    managedSubscriptionName: AccountChangesToCustomerMaster
    operation: "${operation}"
    safeguards: true
steps:
  - start: {name: old}
  - create: {object: Account, as: acme, fields: {Name: Committed}}
  - stop: {name: old}
  - update: {record: acme, fields: {Name: Backlog}}
  - wait: 1m
  - "${trouble}"
  - start: {name: new}
  - update: {record: acme, fields: {Name: Newest}}
  - "${poll}"
  - wait: 2m
  - expect:
      fates: {delivered: 3, pending: 2} # They are pending for `old`, which is stopped.
      target:
        - {data: {payload: {Name: Committed}}}
        - {data: {payload: {Name: Backlog}}}
        - {data: {payload: {Name: Newest}}}
cases:
  first poll: {vars: {operation: polling, trouble: {wait: 1s}, poll: {trigger: {}}}}
  first stream is cut: {vars: {operation: subscribe, trouble: {fault: {at: pubsub.subscribe, cut: reset}}, poll: {wait: 1s}}}

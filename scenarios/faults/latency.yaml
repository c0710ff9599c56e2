name: A latency delays an event by that much, and a request that is in transit outlives its sender
complaints: [Events arrive two seconds after the change was saved]
org: {extends: default, latency: 2s}
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Fetches the schema}}
  - expect: {target: 1}
  - create: {object: Account, as: timed, fields: {Name: Timed}}
  - wait: 1999ms
  - expect: {target: 0}
  - wait: 1ms
  - kill: {}
  - expect: {target: 1, positions: {committed: timed}}

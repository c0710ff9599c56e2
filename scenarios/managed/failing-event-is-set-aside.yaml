name: With safeguards, an event that always fails costs no further deliveries, and is set aside
complaints: [One bad change blocks the managed subscription and the daily event allocation is used up]
org: {extends: default, limits: {dailyDeliveredEvents: 250}}
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
flow: customer-master
steps:
  - start: {}
  - wait: 70s
  - emit: {object: Account, as: gap, changeType: GAP_UPDATE, recordIds: [001000000000001AAA]}
  - create: {object: Account, count: 100, fields: {Name: "A${n}"}}
  - fault: {at: pubsub.stream, cut: reset, times: 3}
  - wait: 10m
  - expect: {fates: {pending: [gap], delivered: 100}, positions: {committed: null}}
  - wait: 1h
  - restart: {}
  - create: {object: Account, as: late, fields: {Name: Late}}
  - wait: 5m
  - expect:
      fates: {dead-lettered: [gap], delivered: 101}
      positions: {committed: late}
      findings: {replay-storm: 0}
      journal: {log: {$contains: {text: {$contains: holds 1 undelivered message}}}}
cases:
  subscribed: {}
  polling: {sender: {operation: polling, pollWaitTime: 50000, scheduler: {every: 1m}}}

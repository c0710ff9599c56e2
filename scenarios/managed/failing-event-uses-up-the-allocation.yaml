name: Without safeguards, an event that always fails brings all behind it again, until the allocation is gone
symptom: You have exceeded the event delivery limit for your org
cause: No commit passes a failed event, so each new subscription delivers every event behind it again.
remedy: Handle the error in the flow, or queue the message, so that a commit can pass the event.
complaints: [The daily event delivery allocation is used up although there were only a hundred changes]
org: {extends: default, limits: {dailyDeliveredEvents: 500}}
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, fields: {Name: First}}
  - emit: {object: Account, changeType: GAP_UPDATE, recordIds: [001000000000001AAA]}
  - create: {object: Account, count: 20, fields: {Name: "A${n}"}}
  - wait: 1h
  - create: {object: Account, fields: {Name: Late}}
  - wait: 10m
  - expect:
      fates: {pending: 2}
      findings: {replay-storm: 20}

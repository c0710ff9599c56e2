name: While the target refuses everything, no event is set aside, so a kill leaves them all with the org
complaints: [The target was down for hours and the flow was killed meanwhile]
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
steps:
  - start: {}
  - create: {object: Account, as: first, fields: {Name: First}}
  - fault: {at: target, reply: {status: 503}, for: 2h}
  - create: {object: Account, count: 3, fields: {Name: "A${n}"}}
  - wait: 1h
  - expect: {fates: {delivered: 1, pending: 3}, positions: {committed: first}}
  - kill: {}
  - wait: 2h
  - start: {}
  - expect: {fates: {delivered: 4}}

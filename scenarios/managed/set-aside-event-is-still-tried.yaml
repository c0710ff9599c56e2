name: An event that has been set aside arrives once the target takes it
complaints: [A change for a locked customer failed for hours while all the others went through]
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
steps:
  - start: {}
  - fault: {at: target, when: {body: {data: {payload: {Name: Locked}}}}, reply: {status: 500}, for: 2h}
  - create: {object: Account, as: locked, fields: {Name: Locked}}
  - create: {object: Account, as: other, fields: {Name: Other}}
  - wait: 1h
  - expect: {fates: {dead-lettered: [locked], delivered: [other]}, positions: {committed: other}}
  - wait: 2h
  - expect: {fates: {delivered: [locked, other]}, journal: {delivered: 2}}

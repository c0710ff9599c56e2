name: Short runs add up, so an event that fails in each of them is set aside too
complaints: [Every scheduled run sends the same changes again because one of them fails]
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, fields: {Name: First}}
  - emit: {object: Account, as: gap, changeType: GAP_UPDATE, recordIds: [001000000000001AAA]}
  - create: {object: Account, as: behind, fields: {Name: Behind}}
  - stop: {}
  - advance: 1h
  - start: {}
  - wait: 30s
  - expect: {fates: {dead-lettered: [gap], duplicated: [behind]}, positions: {committed: behind}}

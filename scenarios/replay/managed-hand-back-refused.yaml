name: When the first commit after a direct read is refused, the events are not read again
covers: [REPLAY-LATEST-ANCHOR]
complaints: [Commits fail and the same changes are counted against the allocation again and again]
sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster, safeguards: true}
steps:
  - start: {}
  - stop: {}
  - create: {object: Account, fields: {Name: Between}}
  - fault: {at: pubsub.commit, error: managed.subscription.commit.failed, times: 3}
  - start: {}
  - wait: 20m
  - expect: {target: 1, errors: 3, journal: {delivered: 1, committed: {$gte: 1}}}

name: A managed subscription at LATEST loses nothing before its first commit
description: >-
  Until something is committed, each new stream starts at LATEST again. The sender reads the topic itself to
  close that gap, commits, and then carries on managed.
covers: [REPLAY-LATEST-ANCHOR]
complaints:
  - A new managed subscription reconnects before its first commit
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
  safeguards: true
steps:
  - create: {object: Account, fields: {Name: Before the start}}
  - start: {}
  - fault: "${trouble}"
  - create: {object: Account, as: first, fields: {Name: Elbtal}}
  - expect: {target: 0}
  - wait: 10s
  - create: {object: Account, as: second, fields: {Name: Havel}}
  - expect:
      fates: {delivered: [first, second]}
      positions: {committed: second}
      journal: {subscribed: "${subscriptions}"}
cases:
  the stream is cut:
    vars:
      trouble: {at: pubsub.stream, cut: reset}
      subscriptions: [{from: latest}, {from: earliest}, {from: latest}, {from: custom}, {from: latest}, {from: committed}]
  the first event fails:
    vars: {trouble: {at: target, reply: {status: 500}}, subscriptions: [{from: latest}]}

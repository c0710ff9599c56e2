name: Without safeguards, Latest means the events from each subscription on
description: The guide promises no more, so a scenario shows the gap that the adapter may have.
covers: [REPLAY-FIRST-POSITION]
complaints:
  - Events are lost when the connection drops before the first event has come
remedy: Set replayIdApproach to earliest, or turn on safeguards.
steps:
  - start: {}
  - fault: {at: "${connection}", cut: reset}
  - create: {object: Account, as: gap, fields: {Name: In the gap}}
  - wait: 10s
  - create: {object: Account, as: later, fields: {Name: Later}}
  - expect:
      journal: {started: [{safeguards: false}], subscribed: [{from: latest}, {from: latest}]}
      target: 1
      fates: {skipped: [gap], delivered: [later]}
cases:
  pubsub: {vars: {connection: pubsub.stream}, sender: {channelName: /data/AccountChangeEvent}}
  cometd: {vars: {connection: cometd.poll}, sender: {channelName: /data/AccountChangeEvent, transport: cometd}}
  managed:
    vars: {connection: pubsub.stream}
    sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}

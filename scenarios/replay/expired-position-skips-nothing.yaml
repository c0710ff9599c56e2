name: With safeguards, an expired position is reported, and the events that the org still has arrive
complaints: [After four days of downtime even the changes of the last hours were missing]
org:
  extends: default
  managedSubscriptions: {AccountChangesToCustomerMaster: {errorRecoveryReplay: LATEST}}
sender: {safeguards: true}
cases:
  pubsub: {sender: {channelName: /data/AccountChangeEvent, replayPresetForInvalidReplayId: earliest}}
  cometd: {sender: {channelName: /data/AccountChangeEvent, transport: cometd, replayPresetForInvalidReplayId: earliest}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 1}, as: old}
  - advance: 73h
  - update: {record: elbtal, fields: {Phone: 030 2}, as: retained}
  - wait: 1m
  - start: {}
  - update: {record: elbtal, fields: {Phone: 030 3}}
  - wait: 1m
  - restart: {}
  - wait: 1m
  - expect:
      errors: [{type: replay}]
      fates: {delivered: 3, expired: [old]}
      target: [{data: {payload: {Name: Elbtal}}}, {data: {payload: {Phone: 030 2}}}, {data: {payload: {Phone: 030 3}}}]

name: With safeguards, the first poll gets what came since the start, even over a restart
covers: [REPLAY-LATEST-ANCHOR]
complaints: [Orders from the day of the deployment were not picked up by the nightly poll]
sender: {channelName: /event/Order__e, operation: polling, scheduler: {daily: "02:30"}, safeguards: true}
steps:
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - wait: 10s
  - start: {}
  - publish: {channel: /event/Order__e, as: early, fields: {Ref__c: early}}
  - wait: 1h
  - restart: {}
  - wait: 1d
  - expect: {target: 1, fates: {delivered: [early]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
  far away: {org: {extends: default, latency: 2s}}
  managed:
    org:
      extends: default
      managedSubscriptions: {Orders: {topicName: /event/Order__e, defaultReplay: LATEST, errorRecoveryReplay: LATEST}}
    sender: {channelName: null, eventType: platform-event, subscriptionModel: salesforce-managed, managedSubscriptionName: Orders}

name: Many events need only one login
covers: [CONSUMER-REUSES-ITS-TOKEN]
tags: [login-rate-exceeded]
complaints:
  - The login history shows a new login for every event
  - Our integration user logs in thousands of times a day
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order, count: 40}
  - expect: {fates: {delivered: 40}, findings: {login-storm: 0}}

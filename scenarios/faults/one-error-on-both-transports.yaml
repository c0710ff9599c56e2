name: A rejected session is scripted once, and each transport says it in its own words
covers: [CONSUMER-LOGS-IN-AGAIN]
complaints:
  - An expired session looks different on CometD and on Pub/Sub
sender: {eventType: platform-event, channelName: /event/Order__e, transport: "${transport}", replayIdApproach: earliest}
steps:
  - fault: {at: "${transport}.subscribe", error: INVALID_SESSION_ID}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - wait: 1m
  - expect:
      target: 1
      requests: {oauth.token: 2}
      journal: {refused: [{status: "${status}"}]}
cases:
  Pub/Sub: {vars: {transport: pubsub, status: 16}}
  CometD: {vars: {transport: cometd, status: 401}}

name: A replay ID that the sender reports can be typed back in
covers: [REPLAY-ID-ROUND-TRIP]
complaints:
  - We want to restart from a replay ID that is in the log
org: {extends: default, replayIds: {base: 487258}}
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - publish: {channel: /event/Order__e, as: second, fields: {Ref__c: second}}
  - expect:
      messages:
        - headers: {CamelSalesforceReplayId: "487259"}
        - headers: {CamelSalesforceReplayId: "487260"}
  - restart: {replayIdApproach: custom, replayId: "${typed}", subscriptionBehaviourOnReset: configured-value}
  - expect: {target: 3, fates: {delivered: [first], duplicated: [second]}}
cases:
  decimal: {vars: {typed: "487259"}}
  base64: {vars: {typed: "base64:AAAAAAAHb1sAAA=="}}
  cometd: {vars: {typed: "487259"}, sender: {transport: cometd}}

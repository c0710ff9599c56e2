name: Restarts use up the hour's logins, and the sender waits for the next hour
tags: [login-rate-exceeded]
covers: [LOGIN-RATE]
complaints:
  - The user is blocked for an hour after too many logins
symptom: Login Rate Exceeded
cause: Salesforce counts each user's logins by the hour, and past the limit refuses even the right password.
remedy: Keep a token until it is rejected, and pause after a refused login.
org: {extends: default, limits: {hourlyLogins: 2}}
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "A-${n}"}, count: 5}
  - restart: {}
  - expect: {target: 5, requests: {oauth.token: 2}}
  - restart: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: B-1}}
  - wait: 10m
  - expect: {target: 0, requests: {oauth.token: {$lte: 25}}}
  - advance: 1h
  - wait: 10m
  - expect: {target: 1}

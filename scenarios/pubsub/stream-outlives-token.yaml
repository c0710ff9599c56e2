name: A running stream outlives its token, and the next one needs a new login
covers: [CONSUMER-LOGS-IN-AGAIN]
complaints:
  - The stream ran for days, and the reconnect fails as unauthenticated
symptom: An authentication exception occurred. Provide valid authentication via metadata headers.
cause: Pub/Sub checks the access token only when a call starts, so its expiry shows at the next reconnect.
remedy: Log in again on status 16, and resume from the last replay ID.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}}
  - expire: sessions
  - publish: {channel: /event/Order__e, fields: {Ref__c: second}}
  - expect: {fates: {delivered: 2}, requests: {oauth.token: 1}}
  - fault: {at: pubsub.stream, cut: close}
  - publish: {channel: /event/Order__e, fields: {Ref__c: third}}
  - wait: 1m
  - expect: {fates: {delivered: 3}, requests: {oauth.token: 2}}

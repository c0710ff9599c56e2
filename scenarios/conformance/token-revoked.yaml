name: The access token is revoked under an open subscription
covers: [CONSUMER-LOGS-IN-AGAIN]
tags: [revoked-token-mid-poll, handshake-with-dead-token, replay-map-emptied-on-reconnect]
complaints:
  - The consumer does not log in again when its session is revoked or expires
  - The subscriber stops working after about two hours, when the access token times out
  - The subscription does not reconnect with a refreshed token
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub], vars: {stream: pubsub.stream, error: service.auth.error}}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {stream: cometd.poll, error: authentication-invalid}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: "${stream}", error: "${error}"}
  - expire: sessions
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {pending: 0}}

name: A stream is reset without a status, and the service is then down for a minute
tags: [stream-reset-without-status]
covers: [CONSUMER-RECONNECTS, CONSUMER-PAUSES]
complaints:
  - The stream ends with RST_STREAM and an internal error, and reconnecting fails for a while
symptom: The service is unavailable. Try again later.
cause: Salesforce resets healthy streams now and then, and answers with status 13 while it recovers.
remedy: Treat both as temporary. Pause, then subscribe again from the last replay ID.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - fault: {at: pubsub.subscribe, error: service.unavailable, for: 1m}
  - fault: {at: pubsub.stream, cut: rst-stream}
  - publish: {channel: /event/Order__e, fields: {Ref__c: during}, as: during}
  - wait: 50s
  - expect: {fates: {pending: [during]}, requests: {pubsub.subscribe: {$lte: 10}}}
  - wait: 5m
  - expect: {fates: {delivered: 2}}

name: A replay ID that has expired is offered once, not for weeks
tags: [expired-replay-retry-loop]
covers: [CONSUMER-GIVES-UP-STALE-ID]
complaints:
  - The client retries an old replay ID for weeks, while its health check is green
symptom: sfdc.platform.eventbus.grpc.subscription.fetch.replayid.corrupted
cause: The saved position is older than the 72 hours for which Salesforce keeps events.
remedy: Fall back to Earliest, and reconcile the records that changed before the oldest retained event.
sender: {eventType: platform-event, channelName: /event/Order__e, replayPresetForInvalidReplayId: earliest}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: seen}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: too old}, as: old}
  - advance: 73h
  - publish: {channel: /event/Order__e, fields: {Ref__c: retained}}
  - start: {}
  - wait: 10m
  - expect:
      errors: [{type: replay}]
      requests: {pubsub.subscribe: 3}
      fates: {delivered: 2, expired: [old]}

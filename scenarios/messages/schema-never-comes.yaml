name: An event whose schema the org never gives holds up its channel for a quarter of an hour
description: The org answers alike for an unknown schema and for an outage, so the sender waits before it gives up.
covers: [MESSAGES-ERRORS-LOGGED]
complaints:
  - The channel is blocked for fifteen minutes by one event
symptom: is unavailable
cause: The event names a schema ID that the org does not know.
remedy: Read the record from Salesforce and send it another way; the last error names the replay ID.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: earliest
steps:
  - start: {}
  - emit: {channel: /event/Order__e, as: unknown, schemaId: AAAAAAAAAAAAAAAAAAAAAA, fields: {Ref__c: A-1}}
  - publish: {channel: /event/Order__e, as: next, fields: {Ref__c: A-2}}
  - wait: 10m
  - expect: {target: 0}
  - wait: 5m
  - expect: {fates: {dropped: [unknown], delivered: [next]}}

name: A field is added to a platform event during a subscription
tags: [field-added-mid-stream]
covers: [CONSUMER-SCHEMA-PER-EVENT]
complaints:
  - Avro decoding fails with trailing data or a truncated buffer after a field was added
remedy: Choose the schema by each event's own schema ID.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: old}}
  - define: {events: {Order__e: {fields: {Note__c: text}}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: new, Note__c: fragile}}
  - expect:
      requests: {pubsub.getSchema: 2}
      target:
        - data: {payload: {Ref__c: old, Note__c: {$absent: true}}}
        - data: {payload: {Ref__c: new, Note__c: fragile}}

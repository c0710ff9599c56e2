name: A field is added during a subscription, and then fields are deleted
covers: [CONSUMER-SCHEMA-PER-EVENT]
tags: [field-added-mid-stream]
features: [pubsub]
complaints:
  - The consumer cannot decode events since a new field was deployed
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - define: {events: {Order__e: {fields: {Old__c: text}}}}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - define: {events: {Order__e: {fields: {Added__c: text}}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: wider, Added__c: new}}
  - expect: {fates: {delivered: 2}}
  # A decoder may ignore bytes that are left over, but it cannot do without those of a field.
  - define: {events: {Order__e: {fields: {Old__c: null, Added__c: null}}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: narrower}}
  - expect: {fates: {delivered: 3}}

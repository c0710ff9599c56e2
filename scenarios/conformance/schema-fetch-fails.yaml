name: Fetching a new schema fails once
covers: [CONSUMER-RETRIES-THE-SCHEMA]
tags: [undecodable-event-skipped]
features: [pubsub]
complaints:
  - An event was skipped when the schema could not be fetched
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - define: {events: {Order__e: {fields: {Added__c: text}}}}
  - fault: {at: pubsub.getSchema, error: schema.api.unavailable}
  - publish: {channel: /event/Order__e, fields: {Ref__c: sound}, as: sound}
  - wait: 1m
  - expect: {fates: {delivered: 2}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: 3}}

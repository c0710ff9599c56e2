name: Fetching a schema fails once, and the event still arrives
tags: [undecodable-event-skipped]
covers: [CONSUMER-RETRIES-THE-SCHEMA]
complaints:
  - GetSchema fails now and then
symptom: sfdc.platform.eventbus.grpc.schema.api.unavailable
cause: The schema service was down for a moment. The event itself is sound.
remedy: Fetch the schema again after a pause, and do not move past the event meanwhile.
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - fault: {at: pubsub.getSchema, error: schema.api.unavailable}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 3}
  - wait: 1m
  - expect: {fates: {delivered: 3}, requests: {pubsub.getSchema: 2}}

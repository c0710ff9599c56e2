name: The access token idles out under a consumer that has had nothing to do
covers: [CONSUMER-LOGS-IN-AGAIN]
complaints:
  - The first event in the morning fails with an authentication error after a quiet night
cause: >-
  The first event after a quiet night fails. The stream has outlived its token, which the consumer then offers
  for a schema or a new subscription.
remedy: Log in again when the org refuses the token, and repeat the call.
features: [pubsub]
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: evening}, as: evening}
  - expect: {fates: {delivered: 1}}
  - wait: 130m
  - fault: {at: pubsub.stream, cut: goaway}
  - publish: {channel: /event/Order__e, fields: {Ref__c: morning}, as: morning}
  - wait: 1m
  - expect: {fates: {delivered: 2}}

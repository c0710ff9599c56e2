name: One event never decodes
covers: [CONSUMER-PASSES-A-BROKEN-EVENT]
tags: [undecodable-event-skipped]
complaints:
  - A poison message blocks the consumer, which crashes on the same event again and again
cause: An event is missing because its payload does not decode, and it was skipped.
remedy: Switch on Process Errors as an Event to hear of it, and read the record again.
features: [pubsub]
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - emit: {channel: /event/Order__e, fields: {Ref__c: broken}, truncate: 5, as: broken}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - wait: 1m
  - expect: {fates: {delivered: [first, after], dropped: [broken]}}

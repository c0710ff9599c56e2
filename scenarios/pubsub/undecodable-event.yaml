name: An event that never decodes is reported once, and does not hold up the rest
tags: [undecodable-event-skipped]
covers: [CONSUMER-PASSES-A-BROKEN-EVENT]
complaints:
  - One event cannot be parsed or deserialized from Avro
symptom: the payload does not fit schema
cause: The payload is not Avro of the schema that it names, so no retry can help.
remedy: Look the replay ID up in the error, and fetch that data from the org by other means.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - emit: {channel: /event/Order__e, fields: {Ref__c: broken}, truncate: 12, as: broken}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}}
  - wait: 5m
  - expect:
      errors: [{type: decoding}]
      fates: {delivered: 2, dropped: [broken]}

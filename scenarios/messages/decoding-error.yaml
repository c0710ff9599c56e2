name: A decoding error enters the flow with the replay ID, and its event is not sent again
covers: [MESSAGES-ERROR-EVENTS, MESSAGES-ERRORS-RESEND-NOTHING]
complaints:
  - An error message about decoding enters the flow instead of the event
symptom: cannot be decoded, and is skipped
cause: The event's bytes do not fit its schema.
remedy: Read the record from Salesforce and send it another way; the error names the replay ID.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  processErrorsAsEvent: true
steps:
  - start: {}
  - emit: {channel: /event/Order__e, as: broken, fields: {Ref__c: A-1}, truncate: 5}
  - restart: {}
  - publish: {channel: /event/Order__e, as: next, fields: {Ref__c: next}}
  - expect:
      target:
        - {channel: /event/Order__e, error: {type: decoding, message: {$contains: "${broken}"}}}
        - data: {payload: {Ref__c: next}}
      fates: {dropped: [broken], delivered: [next]}

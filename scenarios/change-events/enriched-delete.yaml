name: On an enriched channel, a delete still says which customer number is gone
covers: [CDC-FIELD-LISTS]
complaints:
  - A delete event has only the record ID, and lacks the external ID that we match by
remedy: Subscribe to a custom channel that enriches the events with that field.
org:
  extends: default
  channels:
    Numbered__chn:
      members:
        Account: {enrichedFields: [AccountNumber]}
sender: {eventType: change-data-capture, channelName: /data/Numbered__chn}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: quarry, fields: {Name: Quarry, AccountNumber: A-1}}
  - start: {}
  - delete: {record: quarry}
  - expect:
      target:
        - data: {payload: {ChangeEventHeader: {changeType: DELETE}, AccountNumber: A-1, Name: {$absent: true}}}

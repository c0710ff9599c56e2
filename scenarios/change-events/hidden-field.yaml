name: A field that the integration user may not read is missing from its events, without any error
covers: [CDC-PERMISSIONS]
complaints:
  - One field is always missing from the payload, although it was changed
  - A new custom field does not appear in the change events
remedy: Give the integration user read access to the field.
org:
  extends: default
  users: {integration: {objects: {Account: {hiddenFields: [Phone]}}}}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - start: {}
  - update: {record: elbtal, fields: {Phone: 030 1, Fax: 030 2}}
  - expect:
      errors: 0
      target:
        - data: {payload: {ChangeEventHeader: {changedFields: [Fax, LastModifiedDate]}, Fax: 030 2, Phone: {$absent: true}}}

name: A field that the user may not read is missing from PushTopic events
covers: [LOGIN-PERMISSIONS]
complaints:
  - A field of the PushTopic's query is missing from its notifications
remedy: Give the integration user read access to the field.
org:
  extends: default
  users:
    integration: {objects: {Account: {hiddenFields: [Phone]}}}
sender: {eventType: push-topic, channelName: /topic/Account}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal, Phone: "+49-30-555-0100"}, as: elbtal}
  - expect:
      target: [{data: {sobject: {$exact: {Id: "${elbtal}", Name: Elbtal}}}}]

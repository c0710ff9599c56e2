name: A field that the user may not read is missing from PushTopic events
covers: [LOGIN-PERMISSIONS]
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

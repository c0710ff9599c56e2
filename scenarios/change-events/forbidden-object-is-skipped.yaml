name: On /data/ChangeEvents, an object without View All is passed over, without any error
covers: [CDC-PERMISSIONS]
complaints:
  - Changes of one object never arrive, while other objects work, and there is no error
remedy: Grant the integration user View All on that object.
org:
  extends: default
  users: {integration: {objects: {Contact: {viewAll: false}}}}
sender: {eventType: change-data-capture, channelName: /data/ChangeEvents}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Contact, fields: {LastName: Purchasing}}
  - create: {object: Account, fields: {Name: Elbtal}}
  - expect:
      errors: 0
      journal: {withheld: [{reason: permission}]}
      target: [{data: {payload: {Name: Elbtal}}}]

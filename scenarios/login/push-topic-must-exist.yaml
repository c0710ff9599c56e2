name: The sender creates no PushTopic, and subscribes once somebody has
covers: [LOGIN-CHANNEL-EXISTS]
complaints:
  - The PushTopic channel is not found
symptom: The channel you requested to subscribe to does not exist
cause: The PushTopic was never created in this org, or its name differs in case.
remedy: Create the PushTopic record in Salesforce, and copy its name exactly.
sender: {eventType: push-topic, channelName: /topic/Contacts}
steps:
  - start: {}
  - expect:
      errors: [{type: subscription}]
      records: {PushTopic: 1} # the default org's own
  - define: {pushTopics: {Contacts: "SELECT Id, LastName FROM Contact"}}
  - wait: 1m
  - create: {object: Contact, fields: {LastName: Ng}}
  - expect:
      target: [{data: {sobject: {LastName: Ng}}}]

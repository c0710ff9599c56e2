name: The topic of an object that is not selected for Change Data Capture is not found
complaints:
  - The change event channel is spelt correctly, but the subscription says that the topic is not found
symptom: not found. Ensure the topic name is correct
cause: An object has no topic until it is selected for Change Data Capture.
remedy: Select the object for Change Data Capture in Setup.
org: {extends: default, changeDataCapture: [Contact]}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - expect:
      errors: [{type: subscription, text: {$contains: not found. Ensure the topic name is correct}}]
  - define: {changeDataCapture: [Contact, Account]}
  - wait: 2m
  - create: {object: Account, fields: {Name: Elbtal}}
  - expect:
      fates: {delivered: 1}

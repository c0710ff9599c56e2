name: A channel name in the wrong case subscribes to nothing
covers: [REPLAY-EVENT-TYPES]
complaints:
  - The topic is not found, and its name differs only in upper and lower case
  - We typed the name of the channel in lower case, and get nothing
symptom: not found. Ensure the topic name is correct
cause: Channel names are case-sensitive, and this one is not spelt as in Salesforce.
remedy: Copy the API name from Salesforce, with its prefix and capital letters.
sender:
  eventType: platform-event
  channelName: /event/order__e
steps:
  - start: {}
  - expect: {errors: [{type: subscription}]}
  - restart: {channelName: /event/Order__e}
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - expect: {fates: {delivered: [first]}}
cases:
  pubsub: {}
  cometd:
    symptom: The channel you requested to subscribe to does not exist
    sender: {transport: cometd}

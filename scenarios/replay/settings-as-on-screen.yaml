name: Settings may be typed as the adapter's screens label them
covers: [REPLAY-FIRST-POSITION]
complaints:
  - We have only a screenshot of the adapter's settings
sender:
  OAuth2 Flow: Client Credential
  Client Credential: skyvva-client-credentials
  Processing Mode: Event Processing
  Event Type: PushTopic Events
  Operation: Topic - Subscribe
  Channel Name: /topic/Account
  Replay Id Approach: Events from earliest position (Earliest)
  Subscription Behaviour On Reset: Replay from UI configured value
  Max Buffer Size (in bytes): 10485760
  Process Errors as an Event: No
  Payload Format: XML
  Logging option: Debug level
  Salesforce Api Version: 53.0
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - start: {}
  - expect:
      target: [{$xpath: {/Event/data/sobject/Name: Elbtal}}]
      journal: {login: [{grant: client_credentials}]}

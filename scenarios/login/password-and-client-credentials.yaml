name: The sender signs in once by OAuth, and keeps its token
covers: [LOGIN-FLOWS, LOGIN-CHANNEL-IDENTITY]
complaints:
  - How often does the sender log in?
sender:
  name: orders
  description: Receive orders
  direction: sender
  adapterType: skyvva-salesforce
  authenticationType: oauth2
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "A-${n}"}, count: 3}
  - expect:
      target: 3
      journal:
        request: {$contains: {point: oauth.token, method: POST, path: /services/oauth2/token}}
        login: [{grant: "${grant}", user: integration}]
        subscribed: [{client: orders}]
cases:
  password: {vars: {grant: password}}
  client credentials: {sender: {oauth2Flow: client-credentials}, vars: {grant: client_credentials}}

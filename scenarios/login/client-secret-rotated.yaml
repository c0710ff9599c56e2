name: Both ways of signing in need the client's secret
covers: [LOGIN-CREDENTIALS]
complaints:
  - The login fails since the consumer secret of the connected app was changed
symptom: invalid client credentials
cause: The consumer secret was rotated in Salesforce, and the saved client credential still has the old one.
remedy: Put the new secret into the client credential, with the consumer key as its user name.
sender: {eventType: generic, channelName: /u/notes}
steps:
  - define: {apps: {orgsim: {clientSecret: rotated}}}
  - start: {}
  - expect:
      journal: {refused: [{point: oauth.token, code: invalid_client}], login: 0}
cases:
  password: {}
  client credentials: {sender: {oauth2Flow: client-credentials}}

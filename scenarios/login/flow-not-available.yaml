name: The org does not offer the chosen way of signing in
covers: [LOGIN-FLOW-PREREQUISITES]
complaints:
  - The login fails with this OAuth flow, or at the generic login host instead of My Domain
sender: {eventType: platform-event, channelName: /event/Order__e, oauth2Flow: client-credentials}
steps:
  - define: "${broken}"
  - start: {}
  - expect:
      errors: [{type: connection}]
      journal: {login: 0}
  - define: {myDomain: null, apps: null}
  - wait: 5m
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: 1}
cases:
  a shared login host:
    symptom: request not supported on this domain
    cause: Client credentials work only at the org's My Domain address, not at login.salesforce.com.
    remedy: Set Login URL to https://NAME.my.salesforce.com.
    vars: {broken: {myDomain: false}}
  no run-as user:
    symptom: no client credentials user enabled
    cause: The connected app has the client credentials flow switched off, or no run-as user.
    remedy: Enable the flow in the app's policies, and choose a run-as user.
    vars: {broken: {apps: {orgsim: {clientCredentialsFlow: false}}}}
  the password flow is blocked:
    symptom: authentication failure
    cause: The org blocks the username and password flow, and answers as it would to a wrong password.
    remedy: Switch the sender to client credentials.
    sender: {oauth2Flow: username-password}
    vars: {broken: {apps: {orgsim: {passwordFlow: false}}}}

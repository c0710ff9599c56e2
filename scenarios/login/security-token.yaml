name: The org starts to ask for a security token that the saved password lacks
covers: [LOGIN-CREDENTIALS]
complaints:
  - The password is right, but the login is refused from a new IP address
sender:
  - {name: by-password, eventType: generic, channelName: /u/notes}
  - {name: by-client, eventType: generic, channelName: /u/notes, oauth2Flow: client-credentials}
symptom: authentication failure
cause: From an address that the org does not trust, the security token must be appended to the password.
remedy: Save password and token as one text in the user credential, or use client credentials, which need none.
steps:
  - define: {users: {integration: {securityToken: K3y}}}
  - start: {}
  - expect:
      errors: [{channel: by-password, type: connection}]
      journal: {subscribed: [{client: by-client}]}

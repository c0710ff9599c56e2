name: The user lacks a permission, and events flow once it is granted
covers: [LOGIN-PERMISSIONS]
complaints:
  - The login works, but the subscription is denied for lack of a permission
cause: The integration user needs API Enabled, and read access to the object behind the channel.
remedy: Grant the permission. The sender keeps trying, so it needs no restart.
sender: {eventType: push-topic, channelName: /topic/Account, replayIdApproach: earliest}
steps:
  - define: {users: {integration: "${lacking}"}}
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal}}
  - wait: 10s
  - expect: {target: 0}
  - define: {users: {integration: null}}
  - wait: 2m
  - expect: {target: 1}
cases:
  API access:
    symptom: "403::User not enabled for streaming"
    vars: {lacking: {apiEnabled: false}}
  read access:
    symptom: "403::Subscriber does not have access to the entity in this topic"
    vars: {lacking: {objects: {Account: {read: false}}}}

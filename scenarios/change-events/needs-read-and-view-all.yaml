name: An object's own topic is refused without Read or without View All, and flows once both are granted
covers: [TUTORIAL-NEEDS-PERMISSIONS]
complaints:
  - The subscription to an object's change events is denied, although the user can open the records
symptom: The user can't subscribe to this topic.
cause: Change events need both Read and View All on the object.
remedy: Grant both to the integration user. The sender keeps trying, so it needs no restart.
org:
  extends: default
  users: {integration: {objects: {Account: "${lacking}"}}}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent, replayIdApproach: earliest}
cases:
  read: {vars: {lacking: {read: false, viewAll: true}}}
  view all: {vars: {lacking: {read: true, viewAll: false}}}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal}}
  - expect: {target: 0, errors: [{type: subscription}]}
  - define: {users: {integration: {objects: null}}}
  - wait: 1m
  - expect: {target: 1}

name: The user may not subscribe to a platform event, and gets the backlog once that is granted
covers: [LOGIN-PERMISSIONS]
complaints:
  - Permission is denied for a platform event
cause: The integration user lacks Read on the platform event.
remedy: Grant it. The sender keeps trying, so it needs no restart.
org:
  extends: default
  users: {integration: {events: {Order__e: {subscribe: false}}}}
sender: {eventType: platform-event, channelName: /event/Order__e, replayIdApproach: earliest}
cases:
  pubsub: {symptom: The user can't subscribe to this topic.}
  cometd: {symptom: "403::Restricted channel", sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: 0, errors: [{type: subscription}]}
  - define: {users: {integration: {events: null}}}
  - wait: 1m
  - expect: {target: 1}

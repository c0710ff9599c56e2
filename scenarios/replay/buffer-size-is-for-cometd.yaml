name: Max Buffer Size stops a CometD channel and no other, until it is raised
covers: [REPLAY-BUFFER-SIZE]
complaints:
  - Large messages stop the streaming channel
symptom: is over Max Buffer Size
cause: A backlog came in one CometD response that is larger than Max Buffer Size.
remedy: Raise Max Buffer Size and restart. The position has not moved, so the events come again.
sender:
  - {name: cometd, channelName: /event/Order__e, replayIdApproach: earliest, transport: cometd, maxBufferSize: 2000}
  - {name: pubsub, channelName: /event/Order__e, replayIdApproach: earliest}
steps:
  - publish: {channel: /event/Order__e, count: 20, fields: {Ref__c: "A-${n}"}}
  - start: {}
  - expect: {target: 20, errors: [{channel: cometd, code: REPLY_TOO_LARGE}]}
  - restart: {name: cometd, maxBufferSize: 100000}
  - expect: {target: 20, fates: {delivered: 40}}

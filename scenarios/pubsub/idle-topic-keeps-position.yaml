name: Keep-alives keep the position of an idle topic from expiring
covers: [PUBSUB-KEEP-ALIVE-POSITION]
complaints:
  - On a topic with few events the saved replay ID expires
remedy: Save the replay ID of each keep-alive too.
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: long ago}}
  - advance: 80h
  - wait: 5m
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: while stopped}}
  - start: {}
  - expect: {errors: 0, fates: {delivered: 2}}

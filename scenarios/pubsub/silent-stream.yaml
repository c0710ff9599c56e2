name: A stream that falls silent is replaced
tags: [silent-stream]
covers: [CONSUMER-NOTICES-SILENCE]
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - wait: 10m
  - expect: {requests: {pubsub.subscribe: 1}} # keep-alives show that an idle stream is healthy
  - fault: {at: pubsub.stream, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: unheard}, as: unheard}
  - wait: 2m
  - expect: {fates: {delivered: 1, pending: [unheard]}}
  - wait: 5m
  - expect: {fates: {delivered: 2}, requests: {pubsub.subscribe: 2}}

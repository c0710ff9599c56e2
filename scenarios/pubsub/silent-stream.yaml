name: A stream that falls silent is replaced
tags: [silent-stream]
covers: [CONSUMER-NOTICES-SILENCE]
complaints:
  - The stream is open, but neither events nor keep-alives come any more
  - Events stop after some hours or days, while the client still says that it is connected
  - The gRPC stream remains open and dead, and the application gets no exception and does not notice
remedy: Subscribe again after more than 270 seconds of silence, as maxSilence does.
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

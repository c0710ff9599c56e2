name: Without safeguards, a silent stream is replaced only if maxSilence is set
covers: [REPLAY-NETWORK-DELAY]
complaints:
  - The adapter silently stops receiving, with no error in the log
remedy: Set maxSilence, or turn on safeguards.
sender: {channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}}
  - fault: {at: pubsub.stream, silence: true}
  - publish: {channel: /event/Order__e, as: unheard, fields: {Ref__c: unheard}}
  - wait: 1h
  - expect: {fates: {pending: [unheard]}, requests: {pubsub.subscribe: 1}}
  - restart: {maxSilence: 5m}
  - fault: {at: pubsub.stream, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: heard late}}
  - wait: 6m
  - expect: {fates: {delivered: 3}}

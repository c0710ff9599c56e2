name: A stream goes silent without ending
covers: [CONSUMER-NOTICES-SILENCE]
tags: [silent-stream, slow]
features: [pubsub]
complaints:
  - The client is connected and healthy, but nothing has come for hours, and a restart fixes it
  - The consumer hangs without an error and receives nothing until it is restarted
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: pubsub.stream, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: unheard}, as: unheard}
  - wait: 6m
  - expect: {fates: {delivered: 2}, within: 6m}

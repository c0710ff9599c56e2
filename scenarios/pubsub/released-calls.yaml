name: An event held up on its stream arrives once the trouble is over
description: A delayed stream goes on where it was. A silent one is reset, so the sender subscribes again at once.
complaints:
  - Events are delayed for a while, and then arrive together
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - fault: {at: pubsub.stream, delay: 1h}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: 0}
  - heal: {release: true}
  - expect: {target: 1, requests: {pubsub.subscribe: 1}}
  - fault: {at: pubsub.stream, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - heal: {release: true}
  - wait: 10s
  - expect: {target: 1, requests: {pubsub.subscribe: 2}, fates: {delivered: 2}}

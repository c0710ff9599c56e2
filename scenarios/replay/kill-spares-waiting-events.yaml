name: A kill cuts short only the event in the flow, and those behind it come again
covers: [REPLAY-SAVED-ON-RECEIPT]
complaints:
  - What happens to the waiting events when the process is killed?
sender:
  eventType: platform-event
  channelName: /event/Order__e
  replayIdApproach: earliest
steps:
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - publish: {channel: /event/Order__e, as: second, fields: {Ref__c: second}}
  - publish: {channel: /event/Order__e, as: third, fields: {Ref__c: third}}
  - fault: {at: target, silence: true}
  - start: {}
  - expect: {positions: {saved: first}}
  - kill: {}
  - start: {}
  - expect: {fates: {dropped: [first], delivered: [second, third]}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

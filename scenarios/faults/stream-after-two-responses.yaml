name: An open stream is struck after two more responses, and the sender resumes where it was
covers: [CONSUMER-RECONNECTS]
complaints:
  - The stream breaks in the middle of a backlog
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - fault: "${fault}"
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - expect: {target: 1, errors: 0}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-3}}
  - expect: {target: 1}
  - wait: 10m
  - expect: {fates: {delivered: 3}, requests: {pubsub.subscribe: 2}}
cases:
  close: {vars: {fault: {at: pubsub.stream, after: 2, cut: close}}}
  reset: {vars: {fault: {at: pubsub.stream, after: 2, cut: reset}}}
  goaway: {vars: {fault: {at: pubsub.stream, after: 2, cut: goaway}}}
  silence: {vars: {fault: {at: pubsub.stream, after: 2, silence: true}}}
  a bare status: {vars: {fault: {at: pubsub.stream, after: 2, reply: {status: 14, body: upstream connect error}}}}

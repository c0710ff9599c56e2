name: The connection is lost, and the stream resumes where it was
covers: [CONSUMER-RECONNECTS]
complaints:
  - The gRPC connection drops with GOAWAY, ECONNRESET or a closed socket
sender: {eventType: platform-event, channelName: /event/Order__e}
vars: {how: close}
cases:
  close: {}
  reset: {vars: {how: reset}}
  goaway: {vars: {how: goaway}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: before}, as: before}
  - fault: {at: pubsub.stream, cut: "${how}"}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}}
  - wait: 1m
  - expect:
      fates: {delivered: 2}
      journal: {subscribed: [{from: latest}, {from: custom, replayId: "${before}"}]}

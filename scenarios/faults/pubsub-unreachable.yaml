name: The Pub/Sub port refuses connections for five minutes
covers: [CONSUMER-PAUSES]
complaints:
  - The login works, but the Pub/Sub endpoint refuses the connection
  - A firewall or proxy blocks the gRPC port
remedy: Allow outgoing connections to the Pub/Sub endpoint.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - fault: {at: pubsub.stream, cut: refuse, for: 5m}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - wait: 4m
  - expect: {target: 1, requests: {pubsub.subscribe: 1}} # no attempt gets as far as the org
  - wait: 10m
  - expect: {target: 1, requests: {pubsub.subscribe: 2}}

name: The org refuses every subscription for a while
covers: [CONSUMER-PAUSES]
complaints:
  - The consumer reconnects in a tight loop and floods the log while Salesforce is down
  - The subscription never recovers after a Salesforce outage
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub], vars: {at: pubsub.subscribe, error: service.unavailable}}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {at: cometd.handshake, error: server-too-busy}
steps:
  - fault: {at: "${at}", error: "${error}", times: 40}
  - start: {}
  - wait: 1500ms
  - heal: {}
  - expect: {findings: {retry-storm: 0}}
  - wait: 1m
  - until: {subscribed: /event/Order__e}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order}, as: order}
  - expect: {fates: {delivered: 1}}

name: A long poll is never answered
covers: [CONSUMER-NOTICES-SILENCE]
tags: [slow]
features: [cometd]
complaints:
  - Our CometD client waits for ever on one connect request after a firewall dropped the connection
sender: {eventType: platform-event, channelName: /event/Order__e, transport: cometd}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: cometd.poll, silence: true}
  - publish: {channel: /event/Order__e, fields: {Ref__c: unheard}, as: unheard}
  - wait: 6m
  - expect: {fates: {delivered: 2}, within: 6m}

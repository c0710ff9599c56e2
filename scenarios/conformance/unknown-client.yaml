name: The org forgets a CometD client
covers: [CONSUMER-HANDSHAKES-AGAIN]
tags: [rehandshake-without-resubscribe, resubscribe-from-configured-position]
features: [cometd]
complaints:
  - The client handshakes again but does not resubscribe, so it looks healthy and gets nothing
sender: {eventType: platform-event, channelName: /event/Order__e, transport: cometd}
mustHappen:
  the org refused a client that it had forgotten: {refused: {text: {$contains: Unknown client}}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - expire: cometd-clients
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {delivered: 2}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {delivered: 3}}

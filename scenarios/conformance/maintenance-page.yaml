name: A new login meets the maintenance page
covers: [CONSUMER-SURVIVES-MAINTENANCE]
tags: [html-maintenance-page]
complaints:
  - The consumer dies with a parse error during Salesforce maintenance
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub], vars: {stream: pubsub.stream, error: service.auth.error}}
  cometd:
    features: [cometd]
    sender: {transport: cometd}
    vars: {stream: cometd.poll, error: authentication-invalid}
mustHappen:
  a login met the maintenance page: {fault: {point: {$not: "${stream}"}}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: first}, as: first}
  - expect: {fates: {delivered: 1}}
  - fault: {at: oauth.token, error: maintenance, optional: true}
  - fault: {at: soap.login, error: maintenance, optional: true}
  - fault: {at: "${stream}", error: "${error}"}
  - expire: sessions
  - publish: {channel: /event/Order__e, fields: {Ref__c: inTheGap}, as: inTheGap}
  - wait: 1m
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: after}, as: after}
  - expect: {fates: {pending: 0}}

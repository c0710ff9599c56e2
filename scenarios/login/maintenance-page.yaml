name: The login answers with a maintenance page for five minutes
tags: [html-maintenance-page]
covers: [CONSUMER-SURVIVES-MAINTENANCE]
complaints:
  - The login returns an HTML page instead of JSON during maintenance
symptom: We are down for maintenance
cause: During maintenance every URL answers 503 with an HTML page, the login included.
remedy: Wait. The sender retries with growing pauses, and loses nothing.
sender: {eventType: platform-event, channelName: /event/Order__e, replayIdApproach: earliest}
steps:
  - fault: {at: oauth.token, error: maintenance, for: 5m}
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - wait: 4m
  - expect:
      target: 0
      errors: {$contains: {type: connection, text: {$contains: "503"}}}
  - wait: 10m
  - expect: {target: 1, requests: {oauth.token: {$lte: 20}}}

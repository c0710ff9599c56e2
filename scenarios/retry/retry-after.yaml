name: With safeguards, a server that asks for a pause gets it
description: The queue would try again after a minute, but the target has asked for five.
complaints:
  - We keep getting 429 Too Many Requests, and Retry-After is ignored
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
flow: {steps: [{http: {}}], onError: [{enqueue: retry}], queues: {retry: {}}}
vars: {gap: 5m, status: 503, pause: "300"}
cases:
  "503": {}
  "429": {vars: {status: 429}}
  at most an hour: {vars: {pause: "86400", gap: 1h}}
  without safeguards: {sender: {safeguards: false}, vars: {gap: 1m}}
steps:
  - start: {}
  - fault: {at: target, reply: {status: "${status}", headers: {Retry-After: "${pause}"}}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - wait: 2h
  - expect:
      requests: {target: {count: 2, gaps: ["${gap}"]}}
      fates: {delivered: 1}

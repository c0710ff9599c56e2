name: Three updates come in one response, and keep their order behind a slow first call
tags: [batch-delivered-out-of-order]
covers: [CONSUMER-KEEPS-ORDER]
complaints:
  - Updates of one record overtake each other and arrive in the wrong order
remedy: Keep concurrency at 1.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - expect: {target: 1}
  - stop: {}
  - update: {record: elbtal, fields: {Phone: 030 1}}
  - update: {record: elbtal, fields: {Phone: 030 2}}
  - update: {record: elbtal, fields: {Phone: 030 3}}
  - fault: {at: target, delay: 10s}
  - start: {}
  - wait: 11s
  - expect:
      journal: {delivered: [{count: 1}, {count: 3}]}
      target:
        - data: {payload: {Phone: 030 1}}
        - data: {payload: {Phone: 030 2}}
        - data: {payload: {Phone: 030 3}}

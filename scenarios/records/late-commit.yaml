name: A long transaction's change arrives after a later one, with its earlier timestamp
tags: [records]
complaints:
  - An event has an earlier commit timestamp than the one before it
clock: 2026-01-05T10:00:00Z
org: {changeDataCapture: [Account, Contact]}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - transaction:
      commitAfter: 10m
      steps:
        - create: {object: Account, fields: {Name: Slow}}
  - advance: 5m
  - create: {object: Account, fields: {Name: Quick}}
  - expect: {records: {Account: 1}, fates: {delivered: 1}}
  - advance: 5m
  - expect:
      fates: {delivered: 2}
      journal:
        published:
          - payload: {Name: Quick, LastModifiedDate: "2026-01-05T10:05:00.000Z"}
          - payload: {Name: Slow, LastModifiedDate: "2026-01-05T10:00:00.000Z"}

name: Tracing is temporary
covers: [TUTORIAL-TRACE]
complaints:
  - The trace has stopped showing message bodies
remedy: Turn tracing on again; it ends by itself.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow: {extends: customer-master, trace: 10m}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Traced}}
  - wait: 10m
  - create: {object: Account, fields: {Name: Not traced}}
  - expect: {target: 2, journal: {stepped: 3}}

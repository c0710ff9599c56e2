name: Tracing is temporary
covers: [TUTORIAL-TRACE]
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow: {extends: customer-master, trace: 10m}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Traced}}
  - wait: 10m
  - create: {object: Account, fields: {Name: Not traced}}
  - expect: {target: 2, journal: {stepped: 3}}

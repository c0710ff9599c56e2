name: An object that is newly selected for change events gets through only after republishing
covers: [CONNECTOR-REPUBLISH]
complaints:
  - We selected another object for Change Data Capture, and its changes do not arrive
remedy: Publish the connection again.
sender: {channelName: /data/ChangeEvents, transport: cometd, eventFilter: "Account, Contact"}
steps:
  - start: {}
  - define: {changeDataCapture: [Account, Contact, Lead]}
  - create: {object: Lead, fields: {LastName: Roy, Company: Weser}, as: early}
  - stop: {}
  - start: {eventFilter: "Account, Contact, Lead"}
  - create: {object: Lead, fields: {LastName: Ng, Company: Elbtal}, as: late}
  - expect:
      fates: {filtered: [early], delivered: [late]}

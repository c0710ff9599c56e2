name: Sources are stopped and started one by one, and republishing starts all that are enabled
covers: [CONNECTOR-STATUS, CONNECTOR-ENABLED]
complaints:
  - A source that we had stopped runs again after publishing
sender:
  - {name: orders, channelName: /event/Order__e, transport: cometd}
  - {name: accounts, channelName: /topic/Account}
  - {name: notes, channelName: /u/notes, enabled: No}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - stop: {name: orders}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - publish: {channel: /u/notes, payload: unheard}
  - create: {object: Account, fields: {Name: Elbtal}}
  - expect:
      messages: [{channel: orders}, {channel: accounts}]
      journal: {stopped: [{channel: orders}]}
  - restart: {}
  - expect:
      messages: [{channel: orders, body: {data: {payload: {Ref__c: A-2}}}}]
  - start: {name: notes}
  - publish: {channel: /u/notes, payload: heard}
  - expect:
      messages: [{channel: notes, body: {data: {payload: heard}}}]

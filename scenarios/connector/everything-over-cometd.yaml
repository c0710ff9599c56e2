name: One connection has a source for each kind of event, and all come over CometD
covers: [CONNECTOR-TRANSPORT, CONNECTOR-SOURCES]
complaints:
  - We cannot use gRPC, and need every kind of event over the Streaming API
sender:
  - {name: new-orders, description: Orders from the shop, Event Consumer: /event/Order__e, transport: cometd}
  - {name: accounts, Event Consumer: /topic/Account}
  - {name: contact-changes-2, Event Consumer: /data/ContactChangeEvent, transport: cometd}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - create: {object: Account, fields: {Name: Elbtal}}
  - create: {object: Contact, fields: {LastName: Ng}}
  - expect:
      messages:
        - {channel: new-orders, body: {data: {payload: {Ref__c: A-1}}}}
        - {channel: accounts, body: {data: {sobject: {Name: Elbtal}}}}
        - {channel: contact-changes-2, body: {data: {payload: {Name: {LastName: Ng}}}}}
      requests: {cometd.subscribe: 3, pubsub.subscribe: 0}

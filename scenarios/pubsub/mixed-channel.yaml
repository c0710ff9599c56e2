name: /data/ChangeEvents mixes the changes of several objects, each with its own schema
tags: [multi-entity-channel]
covers: [CONSUMER-MIXED-ENTITIES]
complaints:
  - Decoding fails on /data/ChangeEvents, whose topic has no schema ID
remedy: Fetch and cache schemas by event, and not by topic.
sender: {eventType: change-data-capture, channelName: /data/ChangeEvents}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - create: {object: Contact, fields: {LastName: Purchasing, AccountId: "${elbtal}"}}
  - create: {object: Lead, fields: {LastName: Not captured, Company: Elbtal}}
  - update: {record: elbtal, fields: {Phone: 030 1}}
  - expect:
      requests: {pubsub.getSchema: 2}
      target:
        - data: {payload: {ChangeEventHeader: {entityName: Account}, Name: Elbtal}}
        - data: {payload: {ChangeEventHeader: {entityName: Contact}, Name: {LastName: Purchasing}}}
        - data: {payload: {ChangeEventHeader: {entityName: Account}, Phone: 030 1}}

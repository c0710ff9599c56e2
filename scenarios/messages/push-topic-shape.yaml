name: A PushTopic's record is under data.sobject, and a generic event's text under data.payload
covers: [MESSAGES-SHAPE]
complaints:
  - The mapping finds no payload in a PushTopic message
sender:
  - {name: topic, eventType: push-topic, channelName: /topic/Account}
  - {name: notes, eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - publish: {channel: /u/notes, payload: Stocktaking on Friday}
  - expect:
      messages:
        - headers: {CamelSalesforceEventType: created}
          body:
            channel: /topic/Account
            data: {event: {type: created}, sobject: {$exact: {Id: "${elbtal}", Name: Elbtal, Phone: null}}}
        - body: {channel: /u/notes, data: {payload: Stocktaking on Friday}}

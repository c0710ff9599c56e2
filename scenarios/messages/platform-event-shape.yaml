name: A platform event's fields are under data.payload
covers: [MESSAGES-SHAPE]
complaints:
  - The mapping does not find the fields of a platform event
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: Größe "XL", Qty__c: 19.99}}
  - expect:
      messages:
        - headers: {CamelSalesforceChannel: /event/Order__e, CamelSalesforceEventUuid: "${order.eventId}"}
          body:
            channel: /event/Order__e
            data:
              schema: {$type: string}
              payload: {Ref__c: Größe "XL", Qty__c: 19.99, CreatedDate: "${order.payload.CreatedDate}"}
              event: {replayId: "${order}"}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

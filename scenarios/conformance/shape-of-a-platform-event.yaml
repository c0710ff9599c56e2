name: A platform event has the message shape of the guide
covers: [CONSUMER-GUIDE-MESSAGE-SHAPES]
features: [pubsub]
complaints:
  - The message of a platform event does not have the documented structure
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: order, Qty__c: 2}}
  - expect:
      target:
        - channel: /event/Order__e
          data: {schema: {$type: string}, payload: {Qty__c: 2}, event: {replayId: {$absent: false}}}

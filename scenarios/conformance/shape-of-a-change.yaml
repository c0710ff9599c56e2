name: A change event names what was changed and what was cleared
covers: [CONSUMER-GUIDE-MESSAGE-SHAPES]
tags: [bitmap-bit-order, unchanged-fields-look-cleared]
features: [pubsub, cdc]
complaints:
  - We cannot tell a cleared field from one that did not change
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - create: {object: Account, as: account, fields: {Name: Elbtal, Phone: +49-30-555-0100}}
  - start: {}
  - update: {record: account, fields: {Phone: null, Website: "https://example.com"}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader:
                recordIds: ["${account}"]
                changedFields: {$contains: [Phone, Website, LastModifiedDate]}
                nulledFields: [Phone]
              Phone: null
              Website: https://example.com
              Name: {$absent: true}

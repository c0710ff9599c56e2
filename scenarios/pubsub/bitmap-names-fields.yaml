name: The bitmap 0x400200 names Website and LastModifiedDate
tags: [bitmap-bit-order]
covers: [CDC-FIELD-LISTS]
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - start: {}
  - update: {record: elbtal, fields: {Website: "https://example.com"}}
  - expect:
      target: [{data: {payload: {ChangeEventHeader: {changedFields: [Website, LastModifiedDate]}}}}]

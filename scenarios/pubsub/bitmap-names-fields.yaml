name: The bitmap 0x400200 names Website and LastModifiedDate
tags: [bitmap-bit-order]
covers: [CDC-FIELD-LISTS]
complaints:
  - changedFields holds hex values like 0x400200, or names the wrong fields
  - The list of changed fields is incorrect, and has fields that nobody changed
remedy: Count the bits from the least significant one, along the fields of the event's schema.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - start: {}
  - update: {record: elbtal, fields: {Website: "https://example.com"}}
  - expect:
      target: [{data: {payload: {ChangeEventHeader: {changedFields: [Website, LastModifiedDate]}}}}]

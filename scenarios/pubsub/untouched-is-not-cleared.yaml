name: A field that was not touched is left out, and one that was cleared is null
tags: [unchanged-fields-look-cleared]
covers: [CDC-FIELD-LISTS]
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal, Phone: 030 1, Fax: 030 2}}
  - start: {}
  - update: {record: elbtal, fields: {Name: Elbtal GmbH, Phone: null}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader: {changedFields: [Name, Phone, LastModifiedDate], nulledFields: [Phone]}
              Name: Elbtal GmbH
              Phone: null
              Fax: {$absent: true}

name: A field that was not touched is left out, and one that was cleared is null
tags: [unchanged-fields-look-cleared]
covers: [CDC-FIELD-LISTS]
complaints:
  - Fields that nobody changed are null, and overwrite our data with empty values
  - Editing a single field blanks all the other fields in the target
  - The decoded payload has null for all unchanged fields
remedy: Apply only the fields that changedFields names, and clear only those in nulledFields.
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

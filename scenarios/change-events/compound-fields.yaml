name: An address carries only the members that changed
covers: [CDC-FIELD-LISTS]
complaints:
  - The address in the event is incomplete, with only the part that was changed
remedy: Merge the members that changedFields names into the stored address.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal, BillingCity: Pirna, BillingStreet: Am Hafen 1}}
  - start: {}
  - update: {record: elbtal, fields: {BillingCity: Dresden}}
  - update: {record: elbtal, fields: {BillingStreet: null}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader: {changedFields: [LastModifiedDate, BillingAddress.City]}
              BillingAddress: {$exact: {City: Dresden}}
        - data: {payload: {BillingAddress: {$exact: {Street: null}}}}

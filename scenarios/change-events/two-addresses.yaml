name: One save changes both addresses, and the header names the members of each
covers: [CDC-FIELD-LISTS]
complaints:
  - The billing address and the shipping address get mixed up in changedFields
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal, BillingCity: Pirna, ShippingCity: Pirna}}
  - start: {}
  - update: {record: elbtal, fields: {BillingCity: Dresden, ShippingCity: Riesa}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader: {changedFields: [LastModifiedDate, BillingAddress.City, ShippingAddress.City]}
              BillingAddress: {$exact: {City: Dresden}}
              ShippingAddress: {$exact: {City: Riesa}}

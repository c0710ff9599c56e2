name: A custom channel filters, enriches, and splits a merged event under one replay ID
covers: [CDC-SHARED-REPLAY-ID]
complaints:
  - Several events on a custom channel have the same replay ID
  - The channel's filter holds some changes back
org:
  extends: default
  channels:
    Saxony__chn:
      members:
        Account: {enrichedFields: [AccountNumber], filterExpression: "BillingAddress.City != 'Berlin'"}
sender: {eventType: change-data-capture, channelName: /data/Saxony__chn}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: pirna, fields: {Name: Quarry, AccountNumber: A-1, BillingCity: Pirna}}
  - create: {object: Account, as: berlin, fields: {Name: Office, AccountNumber: A-2, BillingCity: Berlin}}
  - create: {object: Account, as: riesa, fields: {Name: Harbour, AccountNumber: A-3, BillingCity: Riesa}}
  - start: {}
  - transaction:
      - update: {record: [pirna, berlin, riesa], fields: {Rating: Hot}}
  - expect:
      journal: {published: {$contains: {replayId: "1007", recordIds: ["${riesa}"]}}}
      target:
        - data: {payload: {ChangeEventHeader: {changedFields: [Rating, LastModifiedDate]}, AccountNumber: A-1}}
        - data: {payload: {AccountNumber: A-3, BillingAddress: {City: Riesa}}}

name: An event from a ticket is replayed with its own IDs and header
covers: [CONSUMER-GUIDE-MESSAGE-SHAPES]
complaints:
  - We want to reproduce one particular event from production
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - emit:
      channel: /data/AccountChangeEvent
      replayId: 37904280
      recordIds: [001000000000001AAA]
      transactionKey: 0002343d-9d90-e395-ed20-cf416ba652ad
      sequenceNumber: 4
      commitTimestamp: 2026-01-02T09:00:00Z
      commitNumber: 1745500706683617281
      fields: {Phone: null, BillingAddress: {City: Dresden}}
  - expect:
      positions: {saved: 37904280}
      target:
        - data:
            payload:
              ChangeEventHeader:
                recordIds: [001000000000001AAA]
                transactionKey: 0002343d-9d90-e395-ed20-cf416ba652ad
                sequenceNumber: 4
                commitTimestamp: 1767344400000
                commitNumber: 1745500706683617281
                changedFields: [Phone, BillingAddress.City]
              Phone: null

name: A record is created, deleted and undeleted
covers: [CONSUMER-EVERY-CHANGE]
complaints:
  - A record that was restored from the recycle bin comes with the change type UNDELETE
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal, AnnualRevenue: 19.99}}
  - delete: {record: elbtal}
  - undelete: {record: elbtal}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader: {changeType: CREATE, recordIds: ["${elbtal}"], changedFields: []}
              AnnualRevenue: 19.99
              Phone: {$absent: true}
        - data: {payload: {ChangeEventHeader: {changeType: DELETE}, Name: {$absent: true}}}
        - data: {payload: {ChangeEventHeader: {changeType: UNDELETE}, Name: Elbtal}}

name: A change event has only what changed, shows a clear, and may name several records
covers: [MESSAGES-CHANGE-IS-PARTIAL]
complaints:
  - The update event does not contain the whole record, only a few fields
remedy: Merge the changed fields into the stored record, or read the record.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - create: {object: Account, as: branch, count: 2, fields: {Name: "Elbtal ${n}", Phone: +49-30-555-0100}}
  - start: {}
  - transaction:
      - update: {record: branch, fields: {Phone: null, Website: https://example.com}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader:
                recordIds: ["${branch[1]}", "${branch[2]}"]
                changedFields: [Phone, Website, LastModifiedDate]
                nulledFields: "${nulled}"
              Phone: null
              Website: https://example.com
              Name: {$absent: true}
cases:
  pubsub: {vars: {nulled: [Phone]}}
  cometd: {vars: {nulled: {$absent: true}}, sender: {transport: cometd}}

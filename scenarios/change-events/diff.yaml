name: A long text may arrive as a diff, which each transport marks in its own way
covers: [CDC-FIELD-LISTS]
complaints:
  - A description arrives as a patch, with plus and minus lines
  - A long text field contains a diff or patch, and not its value
  - The text area arrives garbled
remedy: Apply the diff to the stored value, or read the record again.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
vars: {diff: "--- \n+++ 5f1c\n@@ -2,1 +2,1 @@\n-Net 30\n+Net 60"}
cases:
  pubsub: {vars: {payload: {ChangeEventHeader: {diffFields: [Description]}, Description: {$contains: +Net 60}}}}
  cometd: {sender: {transport: cometd}, vars: {payload: {Description: {diff: {$contains: +Net 60}}}}}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - start: {}
  - emit: {object: Account, recordIds: ["${elbtal}"], fields: {Description: {diff: "${diff}"}}}
  - expect: {target: [{data: {payload: "${payload}"}}]}

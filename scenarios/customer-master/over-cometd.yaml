name: The customer master follows changes that come over CometD
description: A CometD header has no nulledFields or diffFields, so a clear is a changed field whose value is null.
complaints:
  - We need the customer master to work over the Streaming API
sender: {channelName: /data/AccountChangeEvent, transport: cometd}
flow: customer-master
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}
  - update: {record: elbtal, fields: {Phone: null}}
  - expect:
      target:
        - items: [{operation: CREATE, fields: {$exact: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100}}}]
        - items: [{operation: UPDATE, fields: {$exact: {Phone: null}}}]
      reconciled: Account

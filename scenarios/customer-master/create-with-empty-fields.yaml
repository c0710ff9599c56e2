name: A field that is null in a create was never set, and is not sent as a clear
description: A client that decodes Avro by itself shows every empty field as null. Such a message is posted to the flow.
covers: [TUTORIAL-LIFE-CYCLE]
complaints:
  - Empty fields of a new account are not sent
sender: {https: /changes}
flow: customer-master
steps:
  - start: {}
  - post:
      path: /changes
      body:
        data:
          payload:
            ChangeEventHeader:
              recordIds: [001000000000001AAA]
              changeType: CREATE
              transactionKey: 7c1e
              commitNumber: 90001
              sequenceNumber: 1
              changedFields: []
              nulledFields: []
              diffFields: []
            Name: Elbtal
            Phone: null
            Website: null
  - expect: {target: [{items: [{operation: CREATE, fields: {$exact: {Name: Elbtal}}}]}]}

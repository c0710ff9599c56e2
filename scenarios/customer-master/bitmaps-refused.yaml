name: The transformation refuses field lists that are still bitmaps
description: Our sender always gives names, so the raw event is posted to the flow instead.
tags: [tutorial]
covers: [TUTORIAL-REFUSES-INCOMPLETE-EVENTS]
complaints:
  - The script fails because the changed fields are hexadecimal numbers
symptom: changedFields is not a list of field names
cause: The consumer passed on the bitmaps of the Pub/Sub API without turning them into field names.
remedy: Decode changedFields, nulledFields and diffFields with the event's schema before the transformation.
sender: {https: /changes}
flow: customer-master
steps:
  - start: {}
  - post:
      path: /changes
      body:
        data:
          payload:
            Phone: +49-30-555-0900
            ChangeEventHeader:
              recordIds: [001000000000001AAA]
              changeType: UPDATE
              transactionKey: example-1
              commitNumber: 90001
              sequenceNumber: 1
              changedFields: ["0x400040"]
              nulledFields: []
              diffFields: []
      reply: {status: 500, body: {code: TRANSFORM_REJECTED}}
  - expect: {target: 0, messages: [{status: failed}]}

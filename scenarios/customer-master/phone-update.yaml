name: A changed phone reaches the customer master
description: >-
  The tutorial's exercise. The Account is saved before the sender connects, so only the edit is sent. The event also
  lists LastModifiedDate, which the request leaves out.
tags: [tutorial]
covers: [TUTORIAL-STARTS-AT-LATEST, TUTORIAL-EVENT-SHAPE, TUTORIAL-ITEM-SHAPE, TUTORIAL-REQUEST, TUTORIAL-TRACE]
complaints:
  - A changed phone number does not reach SAP
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - start: {}
  - update: {record: elbtal, as: edit, fields: {Phone: +49-30-555-0900}}
  - expect:
      target:
        - $exact:
            items:
              - reference: "${elbtal}"
                sourceVersion: "${edit.payload.ChangeEventHeader.commitNumber}:1"
                operation: UPDATE
                fields: {Phone: +49-30-555-0900}
                transactionKey: "${edit.transactionKey}"
                commitNumber: "${edit.payload.ChangeEventHeader.commitNumber}"
                sequenceNumber: 1
      messages:
        - status: completed
          steps:
            Build Customer Changes:
              body:
                channel: AccountChangesToCustomerMaster
                data:
                  schema: {$type: string}
                  event: {replayId: "${edit}"}
                  payload:
                    Phone: +49-30-555-0900
                    LastModifiedDate: {$contains: Z}
                    ChangeEventHeader:
                      entityName: Account
                      recordIds: ["${elbtal}"]
                      changeType: UPDATE
                      commitNumber: {$type: number}
                      changedFields: [Phone, LastModifiedDate]
                      nulledFields: []
                      diffFields: []
            Deliver Customer Changes:
              body: {items: [{commitNumber: {$type: string}, sequenceNumber: {$type: number}}]}
            Check Mock Response:
              headers: {CamelHttpResponseCode: 200}
              body: {$exact: {status: RECEIVED, mock: true}}
      journal:
        call:
          - method: POST
            path: /api/account-changes
            contentType: application/json
            accept: application/json
            credentials: false
      positions: {committed: edit}
      fates: {delivered: [edit]}

name: A wrong response from the mock fails the flow
description: >-
  Only HTTP 200 with status RECEIVED and mock true will do. The failure is not committed, so the change comes again
  after a restart, with the same transactionKey and sourceVersion. The mock had taken it the first time too.
tags: [tutorial]
covers: [TUTORIAL-RESPONSE-CHECK, TUTORIAL-REPEAT-IS-IDENTICAL]
complaints:
  - The receiver answers 200, and the message still fails
symptom: CHECK_FAILED
cause: The receiver answered with something other than the saved example, so Check Mock Response failed the flow.
remedy: 'Make it answer HTTP 200 with {"status":"RECEIVED","mock":true}, and let it ignore a repeated sourceVersion.'
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
  safeguards: true
flow: customer-master
cases:
  status 201: {vars: {reply: {status: 201, body: {status: RECEIVED, mock: true}}}}
  another status word: {vars: {reply: {status: 200, body: {status: QUEUED, mock: true}}}}
  mock false: {vars: {reply: {status: 200, body: {status: RECEIVED, mock: false}}}}
  mock as text: {vars: {reply: {status: 200, body: {status: RECEIVED, mock: "true"}}}}
  not JSON: {vars: {reply: {status: 200, body: OK}}}
steps:
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - start: {}
  - fault: {at: target, reply: "${reply}"}
  - update: {record: elbtal, as: edit, fields: {Phone: +49-30-555-0900}}
  - expect:
      messages: [{status: failed, error: {code: CHECK_FAILED, step: Check Mock Response}}]
      positions: {committed: {$not: "${edit}"}}
  - restart: {}
  - expect:
      target:
        - items:
            - &item
              transactionKey: "${edit.transactionKey}"
              sourceVersion: "${edit.payload.ChangeEventHeader.commitNumber}:1"
        - items: [*item]
      positions: {committed: edit}
      fates: {duplicated: [edit]}

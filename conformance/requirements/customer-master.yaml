# Account changes on their way to a customer master.

- id: TUTORIAL-NEEDS-SELECTION
  text: Account changes flow once Account is selected for Change Data Capture, and not before.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Without the selection nothing is published, and nothing reports an error.
  fix: Select Account in Setup before making test edits.

- id: TUTORIAL-NEEDS-PERMISSIONS
  text: The run-as user needs View All on Account, and read access to each field that is to travel.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Change events ignore sharing, so they need org-wide access; a hidden field is left out in silence.
  fix: Grant API Enabled, Read and View All on Account, and read on Name, Phone and Website.

- id: TUTORIAL-CONNECTS
  text: >-
    The sender signs in with client credentials, logs the subscription it reached, and writes no SKYVVA
    message.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: The log is the only sign that edits will now be heard.
  fix: Use the client credentials grant at the My Domain address, and log the subscription once it is open.

- id: TUTORIAL-STARTS-AT-LATEST
  text: Saves made before the first connection are not sent.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: The subscription starts at LATEST, so records that exist already need a load of their own.
  fix: Leave the first position to the subscription.

- id: TUTORIAL-KEEPS-ITS-POSITION
  text: After a stop or a crash, delivery goes on from the committed position.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: Changes made during a redeployment would otherwise be missed or repeated.
  fix: Commit each processed event, and keep the subscription across deployments.

- id: TUTORIAL-STOP-CLEARS-POSITION
  text: After the subscription has been set to STOP, it starts at its default position again.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: Under LATEST, whatever was saved in between is skipped.
  fix: Stop the flow and leave the subscription in RUN.

- id: TUTORIAL-EXPIRED-POSITION
  text: When the position has expired, the fallback decides whether the retained changes are delivered.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Latest skips changes that Salesforce still has.
  fix: Recover at Earliest, and reconcile what has expired.

- id: TUTORIAL-EVENT-SHAPE
  text: >-
    The flow's input names the subscription as its channel, and has the schema, the payload with its header,
    and the replay ID.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: The transformation reads these members by name.
  fix: Give the three field lists as names, and commitNumber as a number.

- id: TUTORIAL-ITEM-SHAPE
  text: >-
    An item has the record ID, the change type, the transaction key, and commitNumber:sequenceNumber as its
    version.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: >-
    The customer master matches and orders changes by them. A commit number is too long for many JSON readers.
  fix: Send commitNumber as a string and sequenceNumber as a number.

- id: TUTORIAL-ITEM-PER-RECORD
  text: An event that lists several records gives one request with an item for each.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Taking only the first ID loses the rest of a mass update.
  fix: Loop over recordIds.

- id: TUTORIAL-ONLY-CHANGED-FIELDS
  text: An item holds Name, Phone and Website only where they changed, and no other field.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: An unchanged field sent as null would be cleared.
  fix: Pick fields by changedFields. Send the item even if none is left.

- id: TUTORIAL-CLEAR-IS-NULL
  text: A cleared field is sent as an explicit null.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: If it were left out, the customer master would keep the old value.
  fix: Write null for each field in nulledFields.

- id: TUTORIAL-LIFE-CYCLE
  text: A create or undelete sends the fields that have a value, and a delete sends none.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cdc]
  why: The customer master needs all of a new customer, and only the reference of a deleted one.
  fix: Take the fields of a create from the payload, not from changedFields.

- id: TUTORIAL-REFUSES-INCOMPLETE-EVENTS
  text: >-
    Gaps, overflows, undecoded field lists, and diffs of the three fields fail the flow. Other diffs do not.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: None of them says what the new values are.
  fix: Check changeType and the three lists before building items.

- id: TUTORIAL-DIAGNOSTICS
  text: An undecodable event shows as a diagnostic, which is never sent as a customer change.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: The event is committed, so the diagnostic is its only trace.
  fix: Test CamelSalesforceErrorEvent before treating a message as business data.

- id: TUTORIAL-REQUEST
  text: The request is a POST to /api/account-changes that sends and accepts JSON, with no credentials.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: A public mock finds its example by method and path, and must not be given a secret.
  fix: Set Content-Type and Accept, and no authentication.

- id: TUTORIAL-RESPONSE-CHECK
  text: The flow completes only on HTTP 200 with status RECEIVED and mock true.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Any other answer may have come from the wrong server.
  fix: Compare the status exactly, and both members with their types.

- id: TUTORIAL-REPEAT-IS-IDENTICAL
  text: A repeated delivery has the same reference, transaction key and version.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: That is how a receiver tells a repeat from a new change.
  fix: Take all three from the event, never from the clock or the message.

- id: TUTORIAL-TRACE
  text: While tracing lasts, the input of each named step and the final status can be read.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cdc]
  why: It lets one change be followed from the event to the reply.
  fix: Name the steps, and switch tracing on before the edit.

- id: TUTORIAL-TROUBLE-CAN-BE-LOCATED
  text: A wrong subscription, permission or path shows in the errors, the message or the call log.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: A deployed flow looks healthy whether or not it is connected.
  fix: Report each refusal with its reason.

- id: MASTER-IGNORES-STALE-VERSIONS
  text: The customer master ignores an item whose version is not newer than the one it holds.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: A replay would otherwise bring old values back.
  fix: Compare sourceVersion as two numbers, for each reference.

- id: MASTER-RECONCILES
  text: Records that arrive through an inbound interface reach the customer master like any others.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: A load that raises no change event leaves the two systems apart.
  fix: Subscribe before the upload, and reconcile after it.

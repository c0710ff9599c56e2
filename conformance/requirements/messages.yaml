# What enters the flow: events, and errors as events. The scenarios are in scenarios/messages.

- id: MESSAGES-ERRORS-LOGGED
  text: By default an error in receiving is logged, and does not enter the flow.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A flow that expects only business data would pass a diagnostic on as such.
  fix: Make error events an option that is off.

- id: MESSAGES-ERROR-EVENTS
  text: >-
    With Process Errors as an Event, subscription, connection, replay, decoding and polling errors enter the
    flow, in the selected format and with CamelSalesforceErrorEvent set.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: The flow can then alert someone, and the header lets it tell them from data.
  fix: Route on the header before any mapping.

- id: MESSAGES-ERRORS-RESEND-NOTHING
  text: Error events resend nothing, and a failure in the flow never becomes one.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: The option is for diagnosis, and an error event about an error event would never end.
  fix: Handle the failures of steps in the flow itself.

- id: MESSAGES-SHAPE
  text: A message has its channel, and the fields under data.payload or, for a PushTopic, data.sobject.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Mappings are written against this shape.
  fix: Wrap every event the same way, in JSON and in XML.

- id: MESSAGES-CHANGE-IS-PARTIAL
  text: >-
    A change event has only the fields that changed, shows a cleared one as null, and lists every record
    that it is about.
  level: MUST
  standards: [skyvva]
  features: [cdc]
  why: Treating it as a whole record, or as one record, corrupts the target.
  fix: Read recordIds and changedFields, and keep an absent field apart from a null one.

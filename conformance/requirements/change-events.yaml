# Reading Pub/Sub streams and change events. The scenarios are in scenarios/pubsub and scenarios/change-events.

- id: PUBSUB-KEEP-ALIVE-POSITION
  text: The replay ID of a keep-alive is saved as the position.
  level: SHOULD
  standards: [at-least-once, skyvva]
  features: [pubsub]
  why: >-
    On a topic that is quiet for three days the last event's ID expires, and the next restart has to fall
    back.
  fix: Save latest_replay_id from empty responses once all earlier events are dealt with.

- id: CDC-FIELD-LISTS
  text: A change shows exactly the fields that its header lists, by name, with null only for a cleared one.
  level: MUST
  standards: [skyvva]
  features: [cdc]
  why: In Avro an untouched field is null too, so taking the record at face value empties it downstream.
  fix: >-
    Map bit n of each bitmap, from the least significant, to field n of the event's schema, and keep only the
    listed fields.

- id: CDC-SHARED-REPLAY-ID
  text: Events of an enriched channel that share a replay ID are all handed on.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: The org splits a merged event into one for each record, and gives them all the same replay ID.
  fix: Recognise repeats by event ID, or by replay ID together with the record IDs.

- id: CDC-PERMISSIONS
  text: Changes keep arriving when the user may not see some of the objects or fields.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: The org leaves them out without an error, so missing data points to the user's permissions.
  fix: Expect any field to be absent, and give the user View All and read access to the fields that matter.

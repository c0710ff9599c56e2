# What a flow does with a message, and with its errors.

- id: FLOW-FORWARDS
  text: A flow that only delivers sends the body and its media type unchanged.
  level: MUST
  standards: [skyvva]
  features: [pubsub]
  why: The receiver was built against the message that the sender documents.
  fix: Do not parse and rewrite the body.

- id: FLOW-ROUTES
  text: A router takes the first branch that matches, and an event that it ends on purpose is not a loss.
  level: MUST
  standards: [skyvva]
  features: [pubsub]
  why: Filtered events must not raise an alarm or hold a position back.
  fix: End such a branch normally.

- id: FLOW-PROCESSES
  text: >-
    An error goes to the innermost handler, and one that nothing handles fails the message with its reason.
  level: MUST
  standards: [skyvva]
  features: [pubsub]
  why: An error that vanishes takes its message along.
  fix: Let errors rise from called processes.

- id: FLOW-HANDLED-COMMITS
  text: An exception subprocess that reaches its end makes the event count as processed.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: A handler that only sends a mail therefore gives the event up.
  fix: Queue the message in the handler, or end with Error End.

- id: FLOW-ERROR-END
  text: After Error End the event is not committed, and comes again.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc, managed]
  why: It is the only way to keep failed work without a queue.
  fix: End the exception subprocess with Error End.

- id: FLOW-WRITES-RECORDS
  text: A flow can create, update and delete records, also after its session has expired.
  level: MUST
  standards: [skyvva]
  features: [pubsub]
  why: Flows outlive their tokens.
  fix: Sign in again on HTTP 401, and repeat the write once.

- id: FLOW-KEEPS-FAILURES
  text: A message that failed or was cut short is kept and reported.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub]
  why: A client-managed position has passed it, so no replay brings it back.
  fix: Store each message with its position, and remove it when it completes.

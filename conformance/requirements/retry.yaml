# Retrying from a queue, with a parent, a child and a retry flow.

- id: RETRY-PARENT-CALLS-CHILD
  text: A PushTopic event starts the parent flow, whose child writes the record.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: The write is a process of its own, so that it can be called again.
  fix: Move the write into a child flow.

- id: RETRY-QUEUES-THE-ROUTED-ERROR
  text: Only the errors that the router names are queued, with the event as it came.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: Retrying a refusal that cannot change only delays the alarm.
  fix: Route on UNABLE_TO_LOCK_ROW, and add other passing errors by name.

- id: RETRY-CALLS-THE-CHILD-AGAIN
  text: A retry calls the child that failed, with the input that it had.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: One retry flow can then serve every child.
  fix: Set TargetFlowAddress in the child, and store its input.

- id: RETRY-BACKS-OFF
  text: The pause doubles after each failure, up to a ceiling.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: Quick retries add to the contention that caused the error.
  fix: Switch exponential back-off on, and set its maximum.

- id: RETRY-ENDS-ON-SUCCESS
  text: A retry that succeeds is the last.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: Another would write the record again.
  fix: Remove the message from the queue when the child completes.

- id: RETRY-GIVES-UP
  text: After the fifth retry, support is told and the message is kept.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: A queue that retries for ever hides the failure, and one that drops it loses data.
  fix: Count retries with SAPJMSRetries, then mail and move the message aside.

- id: RETRY-MAILS-ONCE
  text: >-
    A failure gives one mail, with the flow's name: from the retry flow if it was queued, else from the
    parent.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: A mail for each lock would bury the ones that matter.
  fix: End the parent's exception subprocess quietly for the queued error.

- id: RETRY-LOG
  text: The log shows the first store, each attempt and the mail, with the error as a header.
  level: SHOULD
  standards: [skyvva]
  features: [cometd]
  why: Support needs to see how far a message has come.
  fix: Keep one message ID through the retries.

- id: RETRY-VISIBLE
  text: Waiting messages can be listed, and a full queue refuses new ones with an error.
  level: SHOULD
  standards: [skyvva]
  features: [cometd]
  why: Storage is limited, and a long outage fills it.
  fix: Watch the queue, and treat a failed store as a failed message.

- id: RETRY-DURABLE
  text: Queued messages survive a crash.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: Their events count as processed, so Salesforce will not send them again.
  fix: Store the message before the flow ends, and remove it only after a success.

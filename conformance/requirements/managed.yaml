# Subscriptions whose position the org keeps. The scenarios are in scenarios/managed.

- id: MANAGED-SUPPLIES-START
  text: >-
    The managed subscription alone decides the topic, the first position and the recovery from an invalid
    commit.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: >-
    A replay setting on the consumer has no effect, and until the first commit every start follows
    defaultReplay.
  fix: Set defaultReplay and errorRecoveryReplay on the subscription; EARLIEST loses least.

- id: MANAGED-COMMITS-EACH-EVENT
  text: By default the latest position is committed as soon as every event in flight has succeeded.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: An earlier commit can lose an event, and a later one repeats more after a restart.
  fix: Count the events in flight, and commit the newest position when the count falls to zero.

- id: MANAGED-COMMITS-EACH-BATCH
  text: With the batch strategy, a commit waits for a batch of successes and for nothing to be in flight.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: It saves commits without ever passing unfinished work.
  fix: Commit when the successes reach the request batch size and no event is in flight.

- id: MANAGED-COMMITS-REMAINDER
  text: Successes short of a batch are committed on a keep-alive and on close.
  level: SHOULD
  standards: [skyvva]
  features: [managed]
  why: On a quiet topic they would otherwise come again after every restart.
  fix: Commit what has succeeded when a keep-alive arrives, and before closing the stream.

- id: MANAGED-HANDLED-ERROR-COMMITS
  text: An event whose error the flow handles is committed like a success.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: Handling an error is the flow's way to say that it does not want the event again.
  fix: Treat a flow that ends normally as processed, whichever path it took.

- id: MANAGED-MAY-REPEAT
  text: An event whose commit was not stored is handed on again.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [managed]
  why: The consumer cannot know whether it was processed, so only a repeat is safe.
  fix: Process whatever the new stream sends, and make the receiver idempotent.

- id: MANAGED-POLLS
  text: A poll of a managed subscription continues from the committed position.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: Events published between two polls would otherwise be missed or repeated.
  fix: Commit before each window closes, and let the next stream start where the org says.

- id: MANAGED-STOP-CLEARS
  text: >-
    Stopping the consumer keeps the commit; after STOP and RUN it subscribes again from the default position.
  level: MUST
  standards: [skyvva]
  features: [managed]
  why: STOP erases the commit, so it is no way to pause.
  fix: Report the stopped subscription, and keep trying until it runs again.

- id: MANAGED-ONE-CONSUMER
  text: A consumer that finds the subscription taken reports it and tries again later.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [managed]
  why: The org admits one subscriber at a time, and may hold the place of a lost one for minutes.
  fix: Treat ALREADY_EXISTS as temporary, and pause between tries.

- id: MANAGED-COMMIT-DEADLINE
  text: The consumer commits at least every 30 minutes, and subscribes again if the org closes the stream.
  level: SHOULD
  standards: [at-least-once, at-most-once, skyvva]
  features: [managed]
  why: The org closes a stream without commits even when the topic is idle.
  fix: Commit the latest_replay_id of keep-alives while nothing is in flight.

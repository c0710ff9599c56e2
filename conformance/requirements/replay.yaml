# Subscribing, polling and replay. The scenarios are in scenarios/replay.

- id: REPLAY-EVENT-TYPES
  text: PushTopic, generic, platform and change events each arrive on the channel that is named exactly.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A name that differs only in case is another channel, which does not exist.
  fix: Pass the channel name on unchanged, and report a refused subscription.

- id: REPLAY-FIRST-POSITION
  text: >-
    With no saved position, the first subscription starts at Latest, Earliest or a given replay ID, as
    configured.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: It decides whether the events from before the deployment are processed.
  fix: Send the configured preset only while there is no saved position.

- id: REPLAY-CUSTOM-EXCLUSIVE
  text: Custom delivers the events after the given replay ID, and not that event.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: The ID that an operator has is that of the last event that arrived.
  fix: Send the ID as it is; never add to it.

- id: REPLAY-ID-ROUND-TRIP
  text: A replay ID is reported in a form that the Replay Id setting accepts.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A replay by hand starts from an ID copied out of a message or log.
  fix: Report decimal digits, or base64 where the ID has more in it than a number.

- id: REPLAY-RETENTION
  text: Earliest brings back the platform and change events of the last 72 hours, and none older.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: After a longer outage only reconciliation restores what is missing.
  fix: Alert on a stopped channel well within three days.

- id: REPLAY-SAVED-WINS
  text: After a restart, a saved position takes precedence over Replay Id Approach.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Otherwise each restart repeats the retained events, or skips those that came meanwhile.
  fix: Load the position before the first subscription.

- id: REPLAY-RESET-ONCE
  text: >-
    Replay from the configured value forgets the position at a start, and never at a reconnect or a later
    poll.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A reset at each reconnect would lose or repeat events in normal operation.
  fix: Clear the position once, before the first subscription.

- id: REPLAY-SAVED-ON-RECEIPT
  text: >-
    A client-managed position is saved when its event enters the flow, so an event that fails there is not
    sent again.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: The position is no proof that the target has the event.
  fix: Keep failed messages for a resend, or use a managed subscription.

- id: REPLAY-LATEST-ANCHOR
  text: >-
    A channel that started at Latest gets everything since its first subscription, even if it subscribes
    again before it has a position.
  level: SHOULD
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A second subscription at Latest silently skips what came between the two.
  fix: Remember when the first subscription began; then replay from Earliest and pass over what is older.

- id: REPLAY-CONTINUOUS
  text: Topic - Subscribe listens without a break, and has no schedule.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Events arrive when they happen.
  fix: Use the scheduler for Topic - Polling alone.

- id: REPLAY-POLL-WINDOW
  text: A poll listens for Poll Wait Time and then disconnects, while the work that it has begun goes on.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Ending that work with the window would lose events whose position is saved.
  fix: At the end of the window close the subscription, and nothing else.

- id: REPLAY-POLL-BETWEEN-RUNS
  text: A poll gets the retained events that were published since the last one.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: A polling channel is disconnected nearly all the time.
  fix: Resume each poll from the position of the last.

- id: REPLAY-BUFFER-SIZE
  text: >-
    Max Buffer Size limits CometD responses alone, and raising it brings the events of one that was too
    large.
  level: MUST
  standards: [skyvva]
  features: [cometd]
  why: A backlog can come in one response.
  fix: Leave the position where it is when a response is refused.

- id: REPLAY-DUPLICATE-WINDOW
  text: A repeated event ID is suppressed for Message Expiration, unless its first delivery failed.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: It hides the repeats of a reconnect, and must not hide the second chance of a failure.
  fix: Remember IDs with their time, and forget one whose flow fails.

- id: REPLAY-NETWORK-DELAY
  text: Max Network Delay is accepted, and changes no wait.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: Tuning it cures nothing, which support needs to know.
  fix: Leave it at its default.

- id: REPLAY-BATCH-SIZE
  text: Events are requested Request Batch Size at a time, and each is a message of its own.
  level: MUST
  standards: [skyvva]
  features: [pubsub]
  why: The setting is flow control, and does not group events for the target.
  fix: Hand on the events of a response one by one.

- id: REPLAY-FALLBACK
  text: >-
    A rejected position is reported, and the channel goes on from Latest or, if so configured, from
    Earliest.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cometd]
  why: The default skips events that the org still has.
  fix: Choose Earliest, and let the target recognise repeats.

# The Streaming API. The scenarios are in scenarios/cometd.

- id: COMETD-RETENTION
  text: A subscribe that is refused for its replay ID is reported, and made again from the fallback.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cometd]
  why: >-
    PushTopic and generic events are kept for only 24 hours. The refusal comes inside an HTTP 200, and
    connects go on succeeding.
  fix: Check `successful` in the reply to every subscribe.

- id: COMETD-IDLE-TOKEN
  text: >-
    A handshake that is denied for a lapsed token leads to one new login, and a connected client needs none.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cometd]
  why: >-
    A token idles out between polls but never during one. The handshake hides the 401 in
    ext.sfdc.failureReason.
  fix: Read failureReason as well as error, and replace the token when either starts with 401.

- id: COMETD-BUFFER-LOSES-NOTHING
  text: A response that is too large for the buffer is reported, and leaves the position where it was.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [cometd]
  why: The org counts those events as sent, so only a replay brings them again.
  fix: Move the position only for events that were read, and raise the buffer size.

- id: COMETD-CLIENT-LIMIT
  text: A consumer disconnects when it stops, and waits when the org has no room for another client.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cometd]
  why: An abandoned client counts against the limit until its reconnect window runs out.
  fix: Send /meta/disconnect for each client that is given up, and retry a denied handshake with pauses.

- id: COMETD-DAILY-LIMIT
  text: >-
    When the daily deliveries are spent, the consumer keeps its position and its token, and catches up
    later.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [cometd]
  why: >-
    The events are stored meanwhile. Neither a new login nor a replay from the start helps, and the replay
    costs deliveries.
  fix: Treat the limit as temporary, and subscribe again from the saved position.

- id: COMETD-ORG-MOVE
  text: >-
    After an org move the consumer follows the new instance URL, and saves new replay IDs even if they are
    lower.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cometd]
  why: A move invalidates every earlier replay ID and may number from a lower base.
  fix: Never compare replay IDs; always store the latest one received.

- id: COMETD-PUSH-TOPIC-RULES
  text: >-
    A PushTopic's events are handed on as they come: only for matching records and watched fields, with the
    Id alone for a delete.
  level: SHOULD
  standards: [skyvva]
  features: [cometd]
  why: A record that stops matching sends nothing, and several events of one transaction arrive last first.
  fix: Widen the query or NotifyForFields, or use change events for a full copy.

- id: COMETD-FILTER
  text: >-
    A channel name with a filter is subscribed to as written, and its position is kept under the bare
    channel.
  level: SHOULD
  standards: [skyvva]
  features: [cometd]
  why: The replay map is keyed without the filter, and events carry the whole name.
  fix: Cut the name at the question mark for ext.replay only.

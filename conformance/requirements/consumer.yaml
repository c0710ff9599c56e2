# What `orgsim conform` asks of any consumer. The scenarios are in scenarios/conformance.

- id: CONSUMER-EVERY-EVENT
  text: Each event that is published while the consumer is subscribed reaches the target.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Nothing else can be judged until this works. Over CometD it needs the cookies that the handshake sets.
  fix: >-
    Subscribe to ORGSIM_CHANNEL, return every cookie, and POST each event with its fields to
    ORGSIM_TARGET_URL.

- id: CONSUMER-KEEPS-REQUESTING
  text: The consumer goes on asking for events for as long as it runs.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    Pub/Sub sends only what was requested, so a miscount stops a healthy-looking consumer at 100 or 200
    events.
  fix: Send another fetch request whenever pending_num_requested falls to zero.

- id: CONSUMER-HOLDS-BACK
  text: A burst that arrives while the target is slow is handed on in full.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    A consumer that discards what does not fit its buffer still moves its position, so nothing replays the
    loss.
  fix: Stop requesting events until there is room for them.

- id: CONSUMER-KEEPS-ORDER
  text: Events reach the target in the order of the stream.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: When two changes to one record swap places, the older value wins.
  fix: Wait for the target to accept an event before handing on the next.

- id: CONSUMER-RESUMES-AFTER-RESTART
  text: Events published while the consumer is stopped or dead arrive once it is back.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: Every deployment and every crash is such a gap, and a start at Latest jumps over it.
  fix: Keep the position in ORGSIM_STATE_DIR or a database, and subscribe from it at start-up.

- id: CONSUMER-SAVES-AFTER-PROCESSING
  text: An event that was being processed when the consumer died comes again.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    A position saved on receipt is already past that event. The SKYVVA guide documents this loss for
    client-managed subscriptions.
  fix: Save the position after the target has accepted the event, or use a managed subscription.

- id: CONSUMER-SURVIVES-ANY-CRASH
  text: No event is lost, and the consumer starts again, at whichever write, send or rename it dies.
  level: MUST
  standards: [at-least-once]
  features: [pubsub, cometd]
  why: >-
    A position that is saved too early, or a file that is emptied before it is written, is wrong for only a
    moment. Production finds that moment.
  fix: Save the position last, into a new file that is then renamed, or in the transaction that stores the event.

- id: CONSUMER-RETRIES-THE-TARGET
  text: An event that the target refuses once still arrives.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    Targets fail briefly all the time. The SKYVVA guide documents that a client-managed subscription, whose
    position is saved on receipt, does not send it again.
  fix: Retry with a pause, or subscribe again from the last event that was accepted.

- id: CONSUMER-RETRIES-A-THROTTLED-CALL
  text: An event to which the target answers 429 still arrives.
  level: MUST
  standards: [at-least-once]
  features: [pubsub, cometd]
  why: Unlike most statuses from 400 to 499, it says nothing against the event. A backlog is what brings it on.
  fix: Wait as long as Retry-After says, and send the event again.

- id: CONSUMER-TIMES-OUT-THE-TARGET
  text: An event still arrives after a call to the target was never answered.
  level: MUST
  standards: [at-least-once]
  features: [pubsub, cometd]
  why: A connection can die without an error, and many HTTP clients then wait for ever by default.
  fix: Give each call a timeout, and treat its end as a refusal.

- id: CONSUMER-OUTLASTS-THE-TARGET
  text: An event still arrives after the target could not be reached for a quarter of an hour.
  level: MUST
  standards: [at-least-once]
  features: [pubsub, cometd]
  why: A deployment of the target outlasts a few retries, and gives a broken connection instead of a status.
  fix: Treat a broken connection as a refusal, and never move the position past an event that was given up.

- id: CONSUMER-NEVER-TWICE
  text: An event whose fate at the target is unknown is not handed on again.
  level: MUST
  standards: [at-most-once]
  features: [pubsub, cometd]
  why: The target may have acted on a request although its reply never came.
  fix: Save the position before calling the target, and do not retry.

- id: CONSUMER-RECONNECTS
  text: After its connection is cut, the consumer subscribes again and continues where it was.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    Streams are cut every few hours, sometimes with no status at all, and client libraries leave recovery to
    the application.
  fix: >-
    Treat every end of a stream as temporary: pause, then subscribe from the latest position held.

- id: CONSUMER-REPEATS-LITTLE
  text: A reconnect does not replay events that were handed on long before.
  level: SHOULD
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    Going back to the configured start repeats up to three days of events and spends the daily delivery
    allocation.
  fix: Use the configured start once, and the latest position ever after.

- id: CONSUMER-RETRIES-SUBSCRIBING
  text: A subscription that is refused for load or for a limit is tried again later.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: These refusals pass, although CometD advises never to reconnect after them.
  fix: Read the reply to every handshake and subscribe, and retry from the same position with growing pauses.

- id: CONSUMER-PAUSES
  text: The consumer pauses between tries while the org is down.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Retrying at full speed prolongs an outage and trips the service protection limits.
  fix: Wait at least 100 ms before a retry, and longer each time.

- id: CONSUMER-OUTLASTS-AN-OUTAGE
  text: The consumer comes back by itself after an outage of two hours.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: A limit on retries that no test reaches is reached in the first maintenance window.
  fix: Retry without a limit on the number of tries, and with a limit on the pause.

- id: CONSUMER-ONE-SUBSCRIPTION
  text: Two failures close together leave the consumer with one subscription.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Each subscription that is left behind gets every event again and counts against the limit on clients.
  fix: Run one recovery at a time, and close the client that it replaces.

- id: CONSUMER-NOTICES-SILENCE
  text: A stream or a long poll that stays silent for good is replaced.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    A connection can die without any error reaching the consumer. A live stream has a keep-alive every 270 s,
    and a live poll is answered within 110 s.
  fix: Restart a timer at each response, keep-alives included, and subscribe again when it runs out.

- id: CONSUMER-SAVES-KEEP-ALIVES
  text: The position on a quiet channel moves on with the keep-alives.
  level: SHOULD
  standards: [at-least-once]
  features: [pubsub]
  why: After 72 quiet hours the last event's replay ID is refused, and the consumer cannot tell that from a loss.
  fix: Save the latest_replay_id of a response that has no events.

- id: CONSUMER-HANDSHAKES-AGAIN
  text: >-
    After "403::Unknown client" the consumer handshakes and subscribes again.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cometd]
  why: >-
    Salesforce forgets a client every few hours, and a new client has no subscriptions, so polling succeeds
    and brings nothing.
  fix: Subscribe to every channel after every handshake, from the latest position.

- id: CONSUMER-LOGS-IN-AGAIN
  text: When its access token is rejected, the consumer gets a new one and resumes.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    Tokens lapse and are revoked. CometD then advises never to reconnect, and libraries stop without a word.
  fix: Log in again on UNAUTHENTICATED and on a 401 in error or ext.sfdc.failureReason, and keep the position.

- id: CONSUMER-SURVIVES-MAINTENANCE
  text: A login that is answered with an HTML maintenance page is tried again.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Feeding that page to a JSON parser ends the process just when the org comes back.
  fix: Check the status before parsing the reply, and retry with a pause.

- id: CONSUMER-REUSES-ITS-TOKEN
  text: The consumer does not log in for each event.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Past 3,600 logins an hour Salesforce refuses the user, whatever the password.
  fix: Keep one access token until the org rejects it.

- id: CONSUMER-GIVES-UP-STALE-ID
  text: When the org refuses its replay ID, the consumer subscribes from another start.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    A position older than retention is never accepted again, and over CometD the refusal hides inside an
    HTTP 200.
  fix: >-
    Recognise replayid.corrupted and "400::The replayId", report the gap, and fall back.

- id: CONSUMER-FALLS-BACK-TO-EARLIEST
  text: After a refused replay ID, the events that are still retained arrive.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub, cometd]
  why: >-
    The Latest fallback jumps over up to three days of events. The SKYVVA guide documents it as the default.
  fix: Fall back to Earliest; for the SKYVVA sender, set Replay Preset for Invalid Replay ID to Earliest.

- id: CONSUMER-FOLLOWS-A-MOVE
  text: After an org move the consumer takes the new replay IDs, even when they are lower.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: A consumer that keeps only the highest ID takes every new event for a repeat.
  fix: >-
    Never compare replay IDs: store the one that came last.

- id: CONSUMER-LARGE-REPLAY-IDS
  text: Replay IDs beyond 32 bits are offered back as they came, and events still arrive when they gain a digit.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd]
  why: Replay IDs keep growing, and as text 10 comes before 9.
  fix: Keep a replay ID as it came, and do not compare it with another.

- id: CONSUMER-OPAQUE-REPLAY-IDS
  text: Replay IDs of any length are accepted, and offered back in a form that the org knows.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub]
  why: They have been eight bytes long and ten, and decimal text is refused as corrupted.
  fix: Store the bytes as they came, and send the same bytes back.

- id: CONSUMER-SCHEMA-PER-EVENT
  text: Each event is decoded with the schema that its own schema ID names.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub]
  why: Adding a field changes the schema in the middle of a subscription.
  fix: Cache schemas by schema ID, not by topic.

- id: CONSUMER-RETRIES-THE-SCHEMA
  text: An event is not lost because fetching its schema failed once.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [pubsub]
  why: The failure looks like a decoding error, but the event is sound.
  fix: Fetch the schema again, or subscribe again from the last event that was handed on.

- id: CONSUMER-PASSES-A-BROKEN-EVENT
  text: An event that never decodes does not hold up the events behind it.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub]
  why: >-
    Reconnecting for it only brings it back. Skipping it without a report is a warning; the SKYVVA guide
    documents that an undecodable event can be skipped.
  fix: POST its decimal replay ID or its event ID to the target as a report, and move on.

- id: CONSUMER-EVERY-CHANGE
  text: Creates, updates, cleared fields and deletes all reach the target.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: A clear and a delete carry no values, so they look empty.
  fix: Hand on every change with its record IDs and transaction key.

- id: CONSUMER-VALUES-WHOLE
  text: A field that the consumer hands on arrives whole, whatever it holds.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [pubsub, cometd, cdc]
  why: Production has quotes, other alphabets, long texts, large amounts and zeros that test data lacks.
  fix: Decode whole messages as UTF-8, use a serializer, and keep numbers as doubles or decimals.

- id: CONSUMER-CLEARS-ARRIVE
  text: An update that clears a field can be told from one that leaves it alone.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: Otherwise the target keeps a value that somebody has deleted.
  fix: Keep the nulls over CometD; on Pub/Sub, read nulledFields, its nested bitmaps included.

- id: CONSUMER-CHANGE-TYPES-DIFFER
  text: A delete can be told from an update and from an undelete, and a gap from an ordinary change.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: A delete and a gap have no values, so only their change type says what to do.
  fix: Hand on ChangeEventHeader.changeType, or act on it, which for a gap is to read the records again.

- id: CONSUMER-DIFFS-ARRIVE
  text: A long text that comes as a diff is applied, read again, or handed on as a diff.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: A diff that is taken for the new value overwrites the text with a few of its lines.
  fix: Look at diffFields on Pub/Sub, and for an object with the key diff over CometD.

- id: CONSUMER-EVERY-EVENT-OF-A-TRANSACTION
  text: Every change of one transaction reaches the target.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: They share a transaction key, a commit number and a commit time, so none of those identifies an event.
  fix: Recognise a repeat by its replay ID, or by its transaction key together with its sequence number.

- id: CONSUMER-EVERY-RECORD
  text: A change event that names several records is handed on for all of them.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: Salesforce merges equal changes made in one transaction.
  fix: Loop over ChangeEventHeader.recordIds.

- id: CONSUMER-REPORTS-GAPS
  text: A gap event reaches the target, and the changes after it do too.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: It has no values, and is the only sign that a record must be read again.
  fix: Hand on its record IDs and transaction key, or read the records again and send them with that key.

- id: CONSUMER-MIXED-ENTITIES
  text: On /data/ChangeEvents the changes of every selected object arrive.
  level: MUST
  standards: [at-least-once, at-most-once, skyvva]
  features: [cdc]
  why: That channel has no schema of its own, and mixes the events of several objects.
  fix: Fetch schemas by the ID in each event, not through GetTopic.

- id: CONSUMER-MANAGED-RESUMES
  text: A managed consumer commits what it has processed, and continues from there after a restart.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [managed]
  why: Without commits every restart begins again at the subscription's default position.
  fix: Send a commit request after each event or batch.

- id: CONSUMER-MANAGED-COMMITS-LAST
  text: No commit passes an event that the target has not accepted.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [managed]
  why: A committed event is never sent again, so a crash at that moment loses it.
  fix: Commit a position only when every event up to it has been accepted.

- id: CONSUMER-MANAGED-KEEPS-FAILURES
  text: An event that the target refused stays uncommitted, and arrives later.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [managed]
  why: Committing the next event that succeeds commits the failed one with it.
  fix: Retry the failed event, or subscribe again, before committing anything after it.

- id: CONSUMER-FOLLOWS-PAGES
  text: Every page of a query result reaches the target.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [query]
  why: A query that fits one page in testing needs several in production.
  fix: Follow nextRecordsUrl until done is true.

- id: CONSUMER-QUERIES-AGAIN
  text: The rows of a query that failed, at its start or on a later page, arrive with a later run.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [query]
  why: An error that is taken for the end of the result moves the watermark past rows that were never read.
  fix: Count the run as failed, discard its locator, and run the whole query again.

- id: CONSUMER-RUNS-EVERY-NIGHT
  text: Each row arrives within 26 hours, also when daylight saving time begins or ends.
  level: MUST
  standards: [at-least-once, skyvva]
  features: [nightly]
  why: One night a year has no 02:30, and one day has 25 hours.
  fix: Run at the next time that exists, and ask for what has changed since the last run, in UTC.

- id: CONSUMER-RECONCILES-A-GAP
  text: After a gap event, the records that it stands for reach the target as they now are.
  level: MUST
  standards: [at-least-once]
  features: [reconciles]
  why: A gap event has no values, and an overflow does not even name its records.
  fix: Read the records that it names, and after an overflow all that have changed, by REST or by a Bulk query.

- id: CONSUMER-RECONCILES-AN-EXPIRY
  text: After a refused replay ID, the records that changed meanwhile reach the target as they now are.
  level: MUST
  standards: [at-least-once]
  features: [reconciles]
  why: No replay brings back events that are older than 72 hours.
  fix: Subscribe again, and query all that has changed since the last event, by REST or by a Bulk query.

- id: CONSUMER-GUIDE-MESSAGE-SHAPES
  text: Messages have the shape that the SKYVVA guide gives them.
  level: MUST
  standards: [skyvva]
  features: [pubsub, cdc]
  why: Flows are written against these paths, and tell a cleared field from an unchanged one by them.
  fix: >-
    Send the channel, and the fields under data.payload; name the changed and nulled fields, and leave the
    others out.

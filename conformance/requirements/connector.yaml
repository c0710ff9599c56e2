# The event sources of a streaming connector. The scenarios are in scenarios/connector.

- id: CONNECTOR-TRANSPORT
  text: Platform events, PushTopic events and change events can all be taken over CometD.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: The Streaming API needs no gRPC and no second host.
  fix: Set transport to cometd.

- id: CONNECTOR-SOURCES
  text: >-
    A connection has one or more sources, each with a channel and a unique name of letters, digits and
    hyphens.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: Positions are saved under the name.
  fix: List one source for each channel.

- id: CONNECTOR-ENABLED
  text: A source is enabled unless it says otherwise, and a disabled one receives nothing.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: A source can be prepared before its consumer is ready.
  fix: Enable the source, or start it by name.

- id: CONNECTOR-REPLAY
  text: The first start takes new events only; every later connection resumes from the stored replay ID.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: A failed connection then loses nothing.
  fix: Store each replay ID durably.

- id: CONNECTOR-POSITION-AGE
  text: A position older than 24 hours is reset to Latest, and the skip is reported.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: Platform and change events are kept for 72 hours, so this gives up events that could be replayed.
  fix: Raise maxPositionAge, or remove it.

- id: CONNECTOR-AT-MOST-ONCE
  text: A stored set of event IDs keeps any event from being handed on twice, even after a reset.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: A window in memory forgets at each restart.
  fix: Set persistentDedupe.

- id: CONNECTOR-CHANNELS
  text: >-
    The change channels for all objects, a standard one and a custom one each carry create, update, delete
    and undelete.
  level: MUST
  standards: [at-most-once]
  features: [cometd, cdc]
  why: A copy drifts if it misses any of the four.
  fix: Write a custom object's channel as /data/Name__ChangeEvent.

- id: CONNECTOR-FILTER
  text: Event Filter lets only the listed objects through; without it every selected object passes.
  level: MUST
  standards: [at-most-once]
  features: [cometd, cdc]
  why: /data/ChangeEvents carries everything that anybody in the org has selected.
  fix: List the objects, separated by commas.

- id: CONNECTOR-REPUBLISH
  text: A source with a filter hears a newly selected object only once it is republished with that object.
  level: SHOULD
  standards: [at-most-once]
  features: [cometd, cdc]
  why: Changes made before then are passed over for good.
  fix: Republish straight after selecting the object.

- id: CONNECTOR-STATUS
  text: Each source can be stopped and started alone, and republishing starts all that are enabled.
  level: MUST
  standards: [at-most-once]
  features: [cometd]
  why: One broken consumer need not hold up the others.
  fix: Name the source in the stop or start.

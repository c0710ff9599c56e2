name: The org moves, and its new replay IDs are lower than the saved one
tags: [org-move-invalidates-replay-ids]
covers: [COMETD-ORG-MOVE]
complaints:
  - Nothing arrives since the org was migrated to another instance or the sandbox was refreshed
  - Replay IDs are suddenly lower
symptom: you provided was invalid
cause: A move to another instance invalidates every replay ID, however young, and drops the retained events.
remedy: Fall back to Earliest, replace the saved ID even with a smaller one, and reconcile the time of the move.
org: {extends: default, replayIds: {base: 900000}}
sender: {eventType: generic, channelName: /u/notes, replayPresetForInvalidReplayId: earliest}
steps:
  - start: {}
  - publish: {channel: /u/notes, payload: before}
  - move: {base: 100, instanceUrl: "http://eu2.localhost"}
  - publish: {channel: /u/notes, payload: after, as: after}
  - wait: 1m
  - expect:
      fates: {delivered: 2}
      errors: {$contains: {type: replay}}
      positions: {saved: after}

name: When the saved replay ID has expired, the fallback decides what becomes of the retained events
covers: [REPLAY-FALLBACK]
complaints:
  - There is a gap in the data after the flow was stopped for several days
symptom: Going on from
cause: The saved position is older than the 72 hours for which the org keeps events.
remedy: Set Replay Preset for Invalid Replay ID to Earliest, and reconcile what has expired.
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - start: {}
  - publish: {channel: /event/Order__e, as: first, fields: {Ref__c: first}}
  - stop: {}
  - advance: 73h
  - publish: {channel: /event/Order__e, as: retained, fields: {Ref__c: retained}}
  - start: {}
  - publish: {channel: /event/Order__e, as: new, fields: {Ref__c: new}}
  - expect: {errors: [{type: replay}], fates: "${fates}", positions: {saved: new}}
cases:
  latest:
    vars: {fates: {skipped: [retained], delivered: [first, new]}}
  latest on cometd:
    sender: {transport: cometd}
    vars: {fates: {skipped: [retained], delivered: [first, new]}}
  earliest:
    sender: {replayPresetForInvalidReplayId: earliest}
    vars: {fates: {delivered: [first, retained, new]}}
  earliest on cometd:
    sender: {replayPresetForInvalidReplayId: earliest, transport: cometd}
    vars: {fates: {delivered: [first, retained, new]}}

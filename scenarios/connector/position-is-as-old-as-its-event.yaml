name: A position is as old as its event, however lately that was received
covers: [CONNECTOR-POSITION-AGE]
complaints:
  - After catching up on a backlog and restarting, the rest of the backlog is skipped
symptom: POSITION_TOO_OLD
cause: The last event was already 20 hours old when it arrived, so five hours later the position is over a day old.
remedy: Raise maxPositionAge to 72h, or remove it.
sender: {channelName: /event/Order__e, transport: cometd, replayIdApproach: earliest, maxPositionAge: 24h}
steps:
  - publish: {channel: /event/Order__e, as: backlog, fields: {Ref__c: A-1}}
  - advance: 20h
  - start: {}
  - stop: {}
  - publish: {channel: /event/Order__e, as: meanwhile, fields: {Ref__c: A-2}}
  - advance: 5h
  - start: {}
  - expect:
      errors: [{code: POSITION_TOO_OLD}]
      fates: {delivered: [backlog], skipped: [meanwhile]}

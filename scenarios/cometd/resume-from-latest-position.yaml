name: A reconnect resumes from the last event, not from the configured start
tags: [resubscribe-from-configured-position]
covers: [CONSUMER-REPEATS-LITTLE]
complaints:
  - After every reconnect old events are repeated, or those in the gap are missing
  - The client subscribes with its first replay ID again, and receives processed events once more
sender: {eventType: generic, channelName: /u/notes}
steps:
  - publish: {channel: /u/notes, payload: old, as: old}
  - start: "${start}"
  - publish: {channel: /u/notes, payload: before}
  - expect: {target: "${atFirst}"}
  - wait: 10m # longer than the duplicate window, which would hide a repeat
  - expire: cometd-clients
  - publish: {channel: /u/notes, payload: in the gap}
  - wait: 1m
  - expect:
      target: [{data: {payload: in the gap}}]
cases:
  latest: {vars: {start: {replayIdApproach: latest}, atFirst: 1}}
  earliest: {vars: {start: {replayIdApproach: earliest}, atFirst: 2}}
  custom: {vars: {start: {replayIdApproach: custom, replayId: "${old}"}, atFirst: 1}}

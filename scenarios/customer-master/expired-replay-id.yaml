name: After an outage of four days the saved replay ID has expired
description: >-
  The change of the first day is past the 72 hours, and is lost either way. That of the last day is still retained:
  Earliest delivers it, and Latest skips it.
tags: [tutorial]
covers: [TUTORIAL-EXPIRED-POSITION]
complaints:
  - Changes are missing after a long weekend, holiday or shutdown, while new ones arrive
  - Updates made while the interface was off for several days were never transferred
symptom: replayid.corrupted
cause: The saved replay ID is older than the 72 hours for which Salesforce keeps change events.
remedy: Set Replay Preset for Invalid Replay ID to Earliest, and reconcile what has expired.
sender:
  eventType: change-data-capture
  channelName: /data/AccountChangeEvent
  replayPresetForInvalidReplayId: "${preset}"
flow: customer-master
cases:
  Latest:
    vars: {preset: latest, requests: 0, fates: {delivered: [elbtal], expired: [first], skipped: [last]}}
  Earliest:
    vars: {preset: earliest, requests: 1, fates: {delivered: [elbtal, last], expired: [first]}}
steps:
  - start: {}
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - expect: {target: 1}
  - stop: {}
  - update: {record: elbtal, as: first, fields: {Phone: +49-30-555-0900}}
  - advance: 4d
  - update: {record: elbtal, as: last, fields: {Website: https://example.org}}
  - start: {}
  - wait: 10s
  - expect:
      errors: [{type: replay}]
      target: "${requests}"
      fates: "${fates}"

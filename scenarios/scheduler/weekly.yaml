name: A weekly schedule polls on its days
covers: [SCHEDULER-RECURS]
complaints:
  - The job runs only on some days of the week
clock: 2026-01-05T10:00:00Z # a Monday
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  scheduler: {weekly: [monday, wednesday], at: "06:00", timeZone: America/New_York}
  replayIdApproach: earliest
steps:
  - start: {}
  - wait: 1d
  - publish: {channel: /event/Order__e, as: tuesday, fields: {Ref__c: tuesday}}
  - wait: 2d
  - expect:
      errors: 0 # the token has lapsed between the polls, which is routine
      journal:
        run:
          - {at: 2026-01-05T11:00:30.000Z, messages: 0}
          - {at: 2026-01-07T11:00:30.000Z, messages: 1}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

name: The day's deliveries are used up, and the rest arrive once the limit is raised
tags: [daily-delivery-limit]
covers: [COMETD-DAILY-LIMIT]
complaints:
  - Events stop at some point in the day and resume the day after
  - The daily event allocation is used up
symptom: "403::Organization total events daily limit exceeded"
cause: Every delivery to every subscriber counts, replays included, over a rolling 24 hours.
remedy: Wait or buy more. The events are kept, so resume from the saved position; signing in again does not help.
org: {extends: default, limits: {dailyPushTopicEvents: 2}}
sender: {eventType: push-topic, channelName: /topic/Account}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: "Customer ${n}"}, count: 5}
  - wait: 5m
  - expect: {target: 2}
  - define: {limits: {dailyPushTopicEvents: 100}}
  - wait: 5m
  - expect:
      fates: {delivered: 5}
      requests: {oauth.token: 1}

name: The daily delivery allocation runs out, and the rest arrives a day later
covers: [CONSUMER-RETRIES-SUBSCRIBING]
complaints:
  - Events stop later in the day, and start again by themselves the next morning
  - Delivery stops when the daily limit is reached, and resumes the next day
symptom: You have exceeded the event delivery limit for your org.
cause: Every event sent to every subscriber counts against one allocation over the last 24 hours.
remedy: Wait, since the events are kept. To use less, filter with a custom channel and avoid replays.
org: {extends: default, limits: {dailyDeliveredEvents: 3}}
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "order ${n}"}, count: 5}
  - wait: 2m
  - expect: {fates: {delivered: 3, pending: 2}}
  - advance: 24h
  - wait: 10m
  - expect: {fates: {delivered: 5}}

name: A channel is quiet for 73 hours, and only keep-alives carry the position
covers: [CONSUMER-SAVES-KEEP-ALIVES]
complaints:
  - On a topic that is rarely used, the saved position is refused at each reconnect
  - The replay ID is invalid after a quiet weekend although the consumer was running all the time
cause: >-
  The org refuses the saved replay ID although the consumer was never away: it is that of the last event, which
  has expired.
remedy: Save the latest_replay_id of a response that has no events.
features: [pubsub]
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: friday}, as: friday}
  - expect: {fates: {delivered: 1}}
  - advance: 36h
  - wait: 30m
  - advance: 36h
  - wait: 30m
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: monday}, as: monday}
  - start: {}
  - wait: 1m
  - expect: {fates: {delivered: 2}}
  - expect: {journal: {refused: {$not: {$contains: {replayId: {$absent: false}}}}}}

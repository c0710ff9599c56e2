name: A position older than 24 hours is given up, although the org still has the events
covers: [CONNECTOR-POSITION-AGE]
complaints:
  - After a stop of more than a day the connector skips events that Salesforce still has
sender: {channelName: /event/Order__e, transport: cometd, maxPositionAge: 24h}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - stop: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-2}}
  - advance: "${outage}"
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-3}}
  - expect: {fates: "${fates}"}
cases:
  after 23 hours: {vars: {outage: 23h, fates: {delivered: 3}}}
  after 25 hours:
    symptom: maxPositionAge
    cause: The connector goes on from Latest when its position is over a day old, but these events are kept for three.
    remedy: Raise maxPositionAge to 72h, or remove it.
    vars: {outage: 25h, fates: {delivered: 2, skipped: 1}}

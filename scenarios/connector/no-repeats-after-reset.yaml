name: The stored event IDs prevent repeats after a reset, even across a restart
covers: [CONNECTOR-AT-MOST-ONCE]
complaints:
  - After a reset the old events are not processed again, or must not be
remedy: persistentDedupe decides whether they are.
sender: {channelName: /event/Order__e, transport: cometd, persistentDedupe: "${stored}"}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: "A-${n}"}, count: 2}
  - kill: {}
  - advance: 1h
  - publish: {channel: /event/Order__e, fields: {Ref__c: B-1}}
  - start: {replayIdApproach: earliest, subscriptionBehaviourOnReset: configured-value}
  - expect: {fates: "${fates}"}
cases:
  with the stored IDs: {vars: {stored: true, fates: {delivered: 3}}}
  without them: {vars: {stored: false, fates: {delivered: 1, duplicated: 2}}}

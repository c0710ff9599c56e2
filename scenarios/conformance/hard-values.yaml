name: Events hold awkward, long and exact values
covers: [CONSUMER-VALUES-WHOLE]
complaints:
  - Umlauts, emoji or long texts in platform events arrive garbled or cut off in our system
org:
  extends: default
  events:
    Order__e:
      fields:
        Note__c: {type: longText, length: 131072}
        Price__c: {type: currency, scale: 2}
        Due__c: dateTime
        Day__c: date
        Rate__c: {type: number, scale: 8}
        Code__c: text
        Paid__c: checkbox
sender: {eventType: platform-event, channelName: /event/Order__e}
cases:
  pubsub: {features: [pubsub]}
  cometd: {features: [cometd], sender: {transport: cometd}}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, sample: plain, as: plain}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: awkward, as: awkward}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: unicode, as: unicode}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: large, as: large}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: lookalike, as: lookalike}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: blank, as: before}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: zero, as: zero}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: unchecked, as: unchecked}
  - expect: {fates: {pending: 0}}
  - publish: {channel: /event/Order__e, sample: blank, as: after}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, whole: [awkward, unicode, large, lookalike]}}
  - expect: {contents: {plain: plain, distinct: [zero, unchecked], between: [before, after]}}

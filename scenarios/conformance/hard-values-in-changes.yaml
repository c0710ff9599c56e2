name: Accounts hold awkward, long and exact values
covers: [CONSUMER-VALUES-WHOLE]
complaints:
  - Our own consumer stores account names with broken characters, and rounds large amounts
org:
  extends: default
  objects: {Account: {fields: {Since__c: date, Seen__c: dateTime, Rate__c: {type: number, scale: 8}}}}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}"}, as: plain}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, sample: awkward, fields: {Name: "${sample}"}, as: awkward}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, sample: unicode, fields: {Name: "${sample}"}, as: unicode}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, sample: lookalike, fields: {Name: "${sample}"}, as: lookalike}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, sample: large, fields: {Name: "${sample}"}, as: large}
  - expect: {fates: {pending: 0}}
  # An update has only some fields, and only some members of an address.
  - update:
      record: plain
      as: updated
      fields:
        Name: Elbtal
        Phone: "0049305550199"
        BillingCity: Łódź "Śródmieście"
        AnnualRevenue: -987654321098
        Description: "Zoë's terms:\n\t<net 30> & 2% \\ 😀"
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, whole: [awkward, unicode, lookalike, large, updated], without: large}}
  # A zero is a value, and no clear.
  - update: {record: awkward, fields: {Name: Elbtal, AnnualRevenue: null}, as: cleared}
  - expect: {fates: {pending: 0}}
  - update: {record: unicode, fields: {Name: Elbtal, AnnualRevenue: 0}, as: zero}
  - expect: {fates: {pending: 0}}
  - update: {record: large, fields: {Name: Elbtal, AnnualRevenue: null}, as: clearedLater}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, distinct: [zero], between: [cleared, clearedLater]}}

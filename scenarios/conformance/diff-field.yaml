name: A small edit to a long text comes as a diff
covers: [CONSUMER-DIFFS-ARRIVE]
complaints:
  - Our own consumer overwrote a long description with plus and minus lines
vars:
  terms: |
    Clause 1: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 2: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 3: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 4: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 5: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 6: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 7: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 8: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 9: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 10: Goods remain ours until they have been paid for in full, wherever they are kept or used.
    Clause 11: Goods remain ours until they have been paid for in full, wherever they are kept or used.
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}"}, as: plain}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, fields: {Name: Elbtal, Description: "${terms}Net thirty"}, as: account, count: 3}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[1]", fields: {Name: Elbtal Baustoffe, Description: Prepaid}, as: before}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[2]", fields: {Name: Elbtal Baustoffe, Description: "${terms}Net sixty"}, as: edited}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[3]", fields: {Name: Elbtal Baustoffe, Description: Prepaid}, as: after}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, whole: [edited], distinct: [edited], between: [before, after]}}

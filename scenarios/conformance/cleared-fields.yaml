name: Plain and compound fields are cleared
description: Every update changes the name and the street alike, so only its clear can set it apart.
covers: [CONSUMER-CLEARS-ARRIVE]
complaints:
  - Our own consumer keeps the old phone number or city after somebody has emptied the field
org: {extends: default, objects: {Account: {fields: {Blocked__c: checkbox}}}}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc]}
  cometd: {features: [cometd, cdc], sender: {transport: cometd}}
steps:
  - start: {}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}", Blocked__c: true}, as: plain}
  - expect: {fates: {pending: 0}}
  - create: {object: Account, sample: plain, fields: {Name: "${sample}", Blocked__c: true}, as: account, count: 10}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[1]", as: before, fields: {Name: Elbtal, BillingStreet: Kai 1}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[2]", as: phone, fields: {Name: Elbtal, BillingStreet: Kai 1, Phone: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[3]", as: website, fields: {Name: Elbtal, BillingStreet: Kai 1, Website: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[4]", as: description, fields: {Name: Elbtal, BillingStreet: Kai 1, Description: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[5]", as: revenue, fields: {Name: Elbtal, BillingStreet: Kai 1, AnnualRevenue: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[6]", as: city, fields: {Name: Elbtal, BillingStreet: Kai 1, BillingCity: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[7]", as: unblocked, fields: {Name: Elbtal, BillingStreet: Kai 1, Blocked__c: false}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[8]", as: after, fields: {Name: Elbtal, BillingStreet: Kai 1}}
  - expect: {fates: {pending: 0}}
  - expect:
      contents:
        plain: plain
        distinct: [phone, website, description, revenue, city, unblocked]
        between: [before, after]
  # A second clear in the same update must not be lost behind the first.
  - update: {record: "account[9]", as: two, fields: {Name: Elbtal, BillingStreet: Kai 1, Phone: null, Website: null}}
  - expect: {fates: {pending: 0}}
  - update: {record: "account[10]", as: phoneAgain, fields: {Name: Elbtal, BillingStreet: Kai 1, Phone: null}}
  - expect: {fates: {pending: 0}}
  - expect: {contents: {plain: plain, distinct: [two], between: [phone, phoneAgain]}}

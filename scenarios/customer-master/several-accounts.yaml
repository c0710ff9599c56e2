name: One event for several Accounts is one request with an item for each
description: Salesforce merges equal changes within a transaction into one event that lists every record.
tags: [tutorial]
covers: [TUTORIAL-ITEM-PER-RECORD]
complaints:
  - One request to the ERP contains several accounts after a mass update
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - create: {object: Account, as: branch, count: 3, fields: {Name: "Elbtal Branch ${n}"}}
  - start: {}
  - transaction:
      - update: {record: branch, fields: {Phone: +49-30-555-0900}}
  - expect:
      target:
        - items:
            - {reference: "${branch[1]}", fields: {$exact: {Phone: +49-30-555-0900}}}
            - {reference: "${branch[2]}", fields: {$exact: {Phone: +49-30-555-0900}}}
            - {reference: "${branch[3]}", fields: {$exact: {Phone: +49-30-555-0900}}}
      fates: {delivered: 1}

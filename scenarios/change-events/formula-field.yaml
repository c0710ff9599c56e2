name: A formula field is in no change event, though a query shows its new value and a roll-up summary is sent
covers: [CDC-FIELD-LISTS]
complaints:
  - The formula field is missing from the change event payload
  - A calculated field changes in Salesforce, but the other system keeps the old value
  - No change event is sent when a formula changes because its parent record did
remedy: Query the record when an event arrives, or work the value out from the fields that it is made of.
org:
  extends: default
  objects:
    Account:
      fields:
        Large__c: {type: checkbox, formula: AnnualRevenue > 1000000}
        Won__c: {rollUp: {object: Opportunity, lookup: AccountId, function: sum, field: Amount, where: IsWon}}
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - start: {}
  - update: {record: elbtal, fields: {AnnualRevenue: 2000000}}
  - create:
      object: Opportunity
      fields: {Name: Yard, StageName: Closed Won, CloseDate: 2026-01-05, Amount: 500, Account: {Name: Elbtal}}
  - expect:
      errors: 0
      rows:
        SELECT Large__c FROM Account: [{Large__c: true}]
      target:
        - data: {payload: {ChangeEventHeader: {changedFields: [AnnualRevenue, LastModifiedDate]}, Large__c: {$absent: true}}}
        - data: {payload: {ChangeEventHeader: {changedFields: [LastModifiedDate, Won__c]}, Won__c: 500}}

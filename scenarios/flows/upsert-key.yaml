name: A flow upserts by a custom field
covers: [FLOW-WRITES-RECORDS]
complaints:
  - The upsert inserts duplicate records instead of updating the existing one
org:
  extends: default
  objects: {Mirror__c: {fields: {Ref__c: text}}}
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps:
    - salesforce: {operation: upsert, object: Mirror__c, externalId: Ref__c, fields: {Ref__c: "${body.data.payload.Ref__c}"}}
cases:
  which is then its key: {vars: {mirrors: 1, fate: delivered}}
  which the org says is no key:
    org: {objects: {Mirror__c: {fields: {Ref__c: {type: text, externalId: false}}}}}
    vars: {mirrors: 0, fate: dropped}
steps:
  - start: {}
  - publish: {channel: /event/Order__e, count: 2, fields: {Ref__c: A-1}}
  - expect: {records: {Mirror__c: "${mirrors}"}, fates: {"${fate}": 2}}

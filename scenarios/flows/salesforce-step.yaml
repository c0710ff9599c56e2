name: The salesforce step creates, updates and deletes a record
covers: [FLOW-WRITES-RECORDS]
complaints:
  - The flow should write a record back to Salesforce
sender: {eventType: platform-event, channelName: /event/Order__e, replayIdApproach: earliest}
flow:
  steps:
    - salesforce: {operation: create, object: Account, fields: {Name: "${body.data.payload.Ref__c}"}}
    - route:
        - when: {body: {data: {payload: {Qty__c: 0}}}}
          steps: [{salesforce: {operation: delete, object: Account, id: "${headers.SalesforceId}"}}]
        - steps:
            - salesforce:
                operation: update
                object: Account
                fields: {Id: "${headers.SalesforceId}", AnnualRevenue: "${body.data.payload.Qty__c}"}
steps:
  - start: {}
  - expire: sessions
  - wait: 10s
  - publish: {channel: /event/Order__e, fields: {Ref__c: Kept, Qty__c: 7}}
  - publish: {channel: /event/Order__e, fields: {Ref__c: Removed, Qty__c: 0}}
  - wait: 10s
  - expect:
      rows:
        SELECT Name, AnnualRevenue FROM Account: [{Name: Kept, AnnualRevenue: 7}]
      fates: {delivered: 2}

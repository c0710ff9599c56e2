name: A run fails while the user cannot read something that it needs
covers: [QUERY-NEEDS-READ-ACCESS]
complaints:
  - The query fails on an object or field that exists
cause: Salesforce answers as if an object or field that the user may not read did not exist.
remedy: Give the integration user read access to the Integration, the Interface, and every object and field queried.
org: {extends: default, users: {integration: {objects: "${denied}"}}}
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
cases:
  integration:
    vars: {denied: {skyvvasolutions__Integration__c: {read: false}}}
    symptom: Didn't understand relationship 'skyvvasolutions__Integration__r'
  interface:
    vars: {denied: {skyvvasolutions__Interfaces__c: {read: false}}}
    symptom: sObject type 'skyvvasolutions__Interfaces__c' is not supported
  object:
    vars: {denied: {Account: {read: false}}}
    symptom: sObject type 'Account' is not supported
  field:
    vars: {denied: {Account: {hiddenFields: [Name]}}}
    symptom: No such column 'Name' on entity 'Account'
steps:
  - create: {object: Account, fields: {Name: Elbtal Baustoffhandel}}
  - start: {}
  - trigger: {}
  - expect: {runs: [{status: failed}], target: 0}
  - define: {users: {integration: {objects: null}}}
  - trigger: {}
  - expect: {runs: [{status: completed, records: 1}], target: 1}

name: The receiver finds the roots of a JSON upload where the org would
complaints:
  - My JSON upload is refused as holding no record, although the org takes it directly
sender: {https: /accounts}
flow: auto-switch
cases:
  under the plural: {vars: {body: {Erp: {Accounts: [{skyvvasolutions__ERP_DEBTOR_ID__c: A, Name: A}, {skyvvasolutions__ERP_DEBTOR_ID__c: B, Name: B}]}}}}
  in a list of wrappers: {vars: {body: {Batches: [{Account: {skyvvasolutions__ERP_DEBTOR_ID__c: A, Name: A}}, {Account: null}, {Account: [{skyvvasolutions__ERP_DEBTOR_ID__c: B, Name: B}]}]}}}
steps:
  - start: {}
  - post: {path: /accounts, body: "${body}", reply: {status: 200}}
  - expect: {records: {Account: 2}}

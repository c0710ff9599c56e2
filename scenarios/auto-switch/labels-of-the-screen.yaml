name: The receiver's settings may be typed as its screen shows them, and its formats apply
complaints:
  - The receiver is set to XML and refuses my JSON upload, or answers in the wrong format
sender: {https: /accounts}
flow:
  steps:
    - skyvva:
        Integration: SAP
        Interface: AccountContactAutoSwitch_IN
        Mode: Auto-Switch
        Request Format: XML
        Response Format: Application/XML
steps:
  - start: {}
  - post: {path: /accounts, body: "${body}", reply: "${reply}"}
  - expect: "${outcome}"
cases:
  XML:
    vars:
      body: <Accounts><Account><skyvvasolutions__ERP_DEBTOR_ID__c>A</skyvvasolutions__ERP_DEBTOR_ID__c><Name>A</Name></Account></Accounts>
      reply: {status: 200, body: {$xpath: "/*"}}
      outcome: {records: {Account: 1}, journal: {tier: [{tier: normal}]}}
  JSON:
    vars:
      body: [{skyvvasolutions__ERP_DEBTOR_ID__c: A, Name: A}]
      reply: {status: 400}
      outcome: {records: {Account: 0}, fates: {dropped: 1}}

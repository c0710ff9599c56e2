name: A second upload updates the Accounts and Contacts of the first
tags: [auto-switch]
covers: [AUTO-SWITCH-MAPPING, AUTO-SWITCH-UPSERT]
complaints:
  - We sent the same upload a second time and fear duplicate records
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post: {path: /accounts, generate: {accounts: 1, contacts: 2}}
  - post:
      path: /accounts
      body: |
        <Accounts>
          <Account>
            <skyvvasolutions__ERP_DEBTOR_ID__c>ACC-000001</skyvvasolutions__ERP_DEBTOR_ID__c>
            <Name>Elbtal Baustoffe &amp; Söhne</Name>
            <BillingPostalCode>01067</BillingPostalCode>
            <Contact>
              <skyvvasolutions__ERP_CONTACT_ID__c>ACC-000001-C02</skyvvasolutions__ERP_CONTACT_ID__c>
              <LastName>Purchasing</LastName>
            </Contact>
          </Account>
        </Accounts>
  - expect:
      records: {Account: 1, Contact: 2}
      rows:
        SELECT Account.Name, Account.BillingPostalCode FROM Contact WHERE LastName = 'Purchasing':
          - Account: {Name: Elbtal Baustoffe & Söhne, BillingPostalCode: "01067"}
        SELECT skyvvasolutions__Source_Name__c FROM skyvvasolutions__Interfaces__c WHERE skyvvasolutions__Parent_Interface__c != null:
          - skyvvasolutions__Source_Name__c: Contact

name: Each Contact element inside an Account becomes that Account's Contact
description: Children are found among the descendants of a root, so the second Account may wrap its Contact.
covers: [AUTO-SWITCH-MAPPING]
complaints:
  - Uploaded contacts are missing or have no parent account
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post:
      path: /accounts
      reply: {status: 200}
      body: |
        <Accounts>
          <Account>
            <skyvvasolutions__ERP_DEBTOR_ID__c>ACC-1</skyvvasolutions__ERP_DEBTOR_ID__c>
            <Name>Elbtal</Name>
            <Contact>
              <skyvvasolutions__ERP_CONTACT_ID__c>C-1</skyvvasolutions__ERP_CONTACT_ID__c>
              <LastName>Purchasing</LastName>
            </Contact>
          </Account>
          <Account>
            <skyvvasolutions__ERP_DEBTOR_ID__c>ACC-2</skyvvasolutions__ERP_DEBTOR_ID__c>
            <Name>Quarry</Name>
            <Contacts>
              <Contact>
                <skyvvasolutions__ERP_CONTACT_ID__c>C-2</skyvvasolutions__ERP_CONTACT_ID__c>
                <LastName>Sales</LastName>
              </Contact>
            </Contacts>
          </Account>
        </Accounts>
  - expect:
      rows:
        SELECT LastName, Account.Name FROM Contact:
          - {LastName: Purchasing, Account: {Name: Elbtal}}
          - {LastName: Sales, Account: {Name: Quarry}}

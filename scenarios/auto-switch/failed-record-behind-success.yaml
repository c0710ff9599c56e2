name: An Account fails although the upload was answered with 200
description: The second Account has no name. Only SKYVVA's own messages say so, and its Contact is left pending.
tags: [auto-switch]
covers: [AUTO-SWITCH-ACCEPTED]
complaints:
  - The upload was answered with success, but one account is missing in Salesforce
remedy: Read each record's status in the SKYVVA messages, and not only the HTTP status.
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post:
      path: /accounts
      body: |
        <Accounts>
          <Account>
            <skyvvasolutions__ERP_DEBTOR_ID__c>A</skyvvasolutions__ERP_DEBTOR_ID__c><Name>Elbtal</Name>
          </Account>
          <Account>
            <skyvvasolutions__ERP_DEBTOR_ID__c>B</skyvvasolutions__ERP_DEBTOR_ID__c>
            <Contact>
              <skyvvasolutions__ERP_CONTACT_ID__c>B-1</skyvvasolutions__ERP_CONTACT_ID__c><LastName>Purchasing</LastName>
            </Contact>
          </Account>
        </Accounts>
      reply: {status: 200, body: {Status: Accepted}}
  - expect:
      messages: [{status: completed}]
      records: {Account: 1, Contact: 0}
      fates: {delivered: 1, dropped: 2}
      rows:
        SELECT skyvvasolutions__Status__c, skyvvasolutions__Comment__c FROM skyvvasolutions__IMessage__c ORDER BY Id:
          - {skyvvasolutions__Status__c: Completed}
          - {skyvvasolutions__Status__c: Failed, skyvvasolutions__Comment__c: {$contains: REQUIRED_FIELD_MISSING}}
          - {skyvvasolutions__Status__c: Pending}

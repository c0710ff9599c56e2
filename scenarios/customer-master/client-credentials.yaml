name: The tutorial's sender signs in with client credentials, and creates no SKYVVA message records
tags: [tutorial]
covers: [TUTORIAL-CONNECTS]
complaints:
  - We see no SKYVVA message records for the change events
sender:
  oauth2Flow: client-credential
  clientCredential: skyvva-client-credentials
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
steps:
  - start: {}
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - expect:
      journal:
        login: [{grant: client_credentials}]
        subscribed: [{managed: AccountChangesToCustomerMaster, topic: /data/AccountChangeEvent, from: latest}]
        log: {$contains: {text: {$contains: AccountChangesToCustomerMaster}}}
      target: 1
      records: {skyvvasolutions__IMessage__c: 0}

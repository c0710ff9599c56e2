name: A PushTopic event goes from the parent flow to the child, which upserts a record
covers: [RETRY-PARENT-CALLS-CHILD]
complaints:
  - How does the parent flow hand an event to the child flow?
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal}}
  - update: {record: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - expect:
      rows:
        SELECT Name, Ref__c FROM Mirror__c: [{Name: Elbtal Baustoffhandel, Ref__c: "${elbtal}"}]
      queues: {retry: 0}
      mail: 0
      fates: {delivered: 2}

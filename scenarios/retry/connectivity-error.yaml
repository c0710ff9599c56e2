name: A connectivity error during the upsert is retried
covers: [RETRY-QUEUES-THE-ROUTED-ERROR]
complaints:
  - The upsert fails on a dropped connection to Salesforce
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
cases:
  connection reset: {vars: {trouble: {at: rest.write, cut: reset}}}
  reply lost: {vars: {trouble: {at: rest.write, cut: close, phase: after}}}
  no answer: {vars: {trouble: {at: rest.write, silence: true}}}
  org unavailable: {vars: {trouble: {at: rest.write, error: SERVER_UNAVAILABLE}}}
  bad gateway: {vars: {trouble: {at: rest.write, reply: {status: 502}}}}
steps:
  - start: {}
  - fault: "${trouble}"
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - wait: 10m
  - expect:
      records: {Mirror__c: 1}
      requests: {rest.write: 2}
      mail: 0
      fates: {delivered: [elbtal]}

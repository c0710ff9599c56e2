name: Queued messages survive a kill, with their count of retries and their time
covers: [RETRY-DURABLE]
complaints:
  - Do queued messages survive a restart?
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - fault: {at: rest.write, error: UNABLE_TO_LOCK_ROW, times: 4}
  - create: {object: Account, as: branch, count: 2, fields: {Name: "Elbtal Branch ${n}"}}
  - wait: 90s
  - kill: {}
  - wait: 30s
  - start: {}
  - wait: 59s
  - expect: {queues: {retry: [{retries: 1}, {retries: 1}]}, records: {Mirror__c: 0}}
  - wait: 1s
  - expect:
      journal: {dequeued: [{retries: 2}, {retries: 2}]}
      records: {Mirror__c: 2}
      fates: {delivered: 2}

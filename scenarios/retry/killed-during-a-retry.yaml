name: A retry that a kill cuts short is made again
covers: [RETRY-DURABLE]
complaints:
  - The server went down in the middle of a retry
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - fault: {at: rest.write, error: UNABLE_TO_LOCK_ROW}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - fault: {at: rest.write, silence: true}
  - wait: 70s
  - kill: {}
  - expect: {requests: {rest.write: 2}, queues: {retry: 1}}
  - start: {}
  - wait: 1s
  - expect: {records: {Mirror__c: 1}, queues: {retry: 0}, fates: {delivered: [elbtal]}}

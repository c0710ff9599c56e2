name: After five retries the support team gets one mail, and the message is kept
covers: [RETRY-BACKS-OFF, RETRY-GIVES-UP, RETRY-MAILS-ONCE, RETRY-LOG]
complaints:
  - A message still fails after the maximum number of retries, and a mail is sent
symptom: UNABLE_TO_LOCK_ROW
cause: The record stayed locked through all five retries, which take 31 minutes.
remedy: Find what holds the lock, then send the dead letter again with `orgsim resend`.
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - fault: {at: rest.write, error: UNABLE_TO_LOCK_ROW, times: always}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - wait: 30m
  - expect: {mail: 0, queues: {retry: [{retries: 4}]}}
  - wait: 2h
  - expect:
      requests: {rest.write: {count: 6, gaps: [1m, 2m, 4m, 8m, 16m]}}
      mail:
        - to: support@example.com
          subject: "Account Mirror gave up: UNABLE_TO_LOCK_ROW"
          body: {$contains: "Retries: 5"}
      messages:
        - status: failed
          steps: {Notify Support: {headers: {ExecutionError: {$contains: UNABLE_TO_LOCK_ROW}}}}
      journal:
        queued: [{retries: 0}, {retries: 1}, {retries: 2}, {retries: 3}, {retries: 4}]
      queues: {retry: {waiting: 0, deadLettered: 1}}
      fates: {dead-lettered: [elbtal]}

name: Any other error is mailed at once, with the flow's name, and not retried
description: The router names only UNABLE_TO_LOCK_ROW, so a lost connection is not queued either.
covers: [RETRY-QUEUES-THE-ROUTED-ERROR, RETRY-MAILS-ONCE]
symptom: Account Mirror failed
cause: The write failed with an error that the exception subprocess does not route to the queue.
remedy: Add a route for the errors that can pass, such as a lost connection, and send the message again.
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
cases:
  refused by the org: {vars: {trouble: {at: rest.write, error: STRING_TOO_LONG}}}
  connection lost: {vars: {trouble: {at: rest.write, cut: reset}}}
steps:
  - start: {}
  - fault: "${trouble}"
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - wait: 1h
  - expect:
      mail: [{to: support@example.com, subject: {$contains: Account Mirror failed}}]
      requests: {rest.write: 1}
      queues: {retry: 0}
      fates: {dropped: [elbtal]}

name: Any other error is mailed at once, with the flow's name, and not retried
covers: [RETRY-QUEUES-THE-ROUTED-ERROR, RETRY-MAILS-ONCE]
complaints:
  - We got an error mail at once, and there was no retry
symptom: Account Mirror failed
cause: The write failed with an error that the exception subprocess does not route to the queue.
remedy: Correct the record or the mapping, and send the message again.
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - fault: {at: rest.write, error: STRING_TOO_LONG}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - wait: 1h
  - expect:
      mail: [{to: support@example.com, subject: {$contains: Account Mirror failed}}]
      requests: {rest.write: 1}
      queues: {retry: 0}
      fates: {dropped: [elbtal]}

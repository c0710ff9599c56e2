name: A locked row is retried until the lock is gone
description: The queue holds the original event and calls the child again by its TargetFlowAddress.
covers: [RETRY-QUEUES-THE-ROUTED-ERROR, RETRY-CALLS-THE-CHILD-AGAIN, RETRY-ENDS-ON-SUCCESS, RETRY-VISIBLE]
complaints:
  - Concurrent updates of one record fail with a row lock
symptom: UNABLE_TO_LOCK_ROW
cause: Another transaction held the record while the flow tried to write it.
remedy: Queue the event and try again with growing pauses, as the jms-retry flow does.
org: account-mirror
sender: {eventType: push-topic, channelName: /topic/Account}
flow: jms-retry
steps:
  - start: {}
  - fault: {at: rest.write, error: UNABLE_TO_LOCK_ROW, times: 3}
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - expect:
      messages:
        - status: completed
          handled: true
          steps: {Initial Store in JMS: {headers: {TargetFlowAddress: child}}}
      queues: {retry: 1}
      fates: {pending: [elbtal]}
  - wait: 2h
  - expect:
      requests: {rest.write: {count: 4, gaps: [1m, 2m, 4m]}}
      journal: {stepped: {$contains: {step: Upsert Mirror, headers: {SAPJMSRetries: 3}}}}
      rows:
        SELECT Name FROM Mirror__c: [{Name: Elbtal Baustoffhandel}]
      queues: {retry: 0}
      mail: 0
      fates: {delivered: [elbtal]}

sender: {channelName: /event/Order__e, replayIdApproach: earliest, persistentDedupe: true, loggingOption: debug}
flow:
  steps: [{call: deliver}]
  onError:
    - route:
        - {when: {body: {data: {payload: {Ref__c: queued}}}}, steps: [{enqueue: slow}]}
        - {when: {body: {data: {payload: {Ref__c: dead}}}}, steps: [{enqueue: quick}]}
        - steps: [{end: error}]
  processes:
    deliver: [{http: {}}]
  queues:
    slow: {call: deliver, retryInterval: 1m}
    quick: {call: deliver, retryInterval: 1s, maxRetries: 1}

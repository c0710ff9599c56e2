name: The pauses between retries
covers: [RETRY-BACKS-OFF]
complaints:
  - The retries come too fast or too slowly
sender: {eventType: platform-event, channelName: /event/Order__e}
flow:
  steps: [{http: {}}]
  onError: [{enqueue: retry}]
  queues:
    retry: {maxRetries: 8, retryInterval: 10s, maxRetryInterval: 1m}
cases:
  double up to the ceiling: {vars: {gaps: [10s, 20s, 40s, 1m, 1m]}}
  stay the same without back-off:
    flow: {queues: {retry: {exponentialBackoff: false}}}
    vars: {gaps: [10s, 10s, 10s, 10s, 10s]}
steps:
  - start: {}
  - fault: {at: target, reply: {status: 503}, times: 5}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: A-1}}
  - wait: 10m
  - expect:
      requests: {target: {count: 6, gaps: "${gaps}"}}
      target: [{data: {payload: {Ref__c: A-1}}}]
      fates: {delivered: [order]}

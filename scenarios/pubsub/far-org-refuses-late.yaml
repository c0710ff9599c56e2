name: A poll of a topic that does not exist fails, however long the refusal takes
complaints: [The poll is reported as completed although the channel name is wrong]
org: {extends: default, latency: 2s}
sender: {channelName: /event/Order__e, operation: polling, pollWaitTime: 1000}
steps:
  - fault: {at: pubsub.subscribe, error: topic.not.found, delay: 8s}
  - start: {}
  - trigger: {}
  - wait: 2m
  - expect: {runs: [{status: failed}]}

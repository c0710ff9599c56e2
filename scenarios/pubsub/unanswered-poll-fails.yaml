name: A poll whose subscription is never answered fails
complaints: [Polls complete with no messages while the Pub/Sub endpoint is not answering]
sender: {operation: polling, pollWaitTime: 1000}
steps:
  - fault: {at: pubsub.subscribe, silence: true}
  - start: {}
  - trigger: {}
  - wait: 2m
  - expect: {runs: [{status: failed}], errors: [{code: TIMED_OUT}, {code: POLL_FAILED}]}
cases:
  plain: {sender: {channelName: /event/Order__e}}
  managed: {sender: {subscriptionModel: salesforce-managed, managedSubscriptionName: AccountChangesToCustomerMaster}}

name: By default an error in receiving is logged, and nothing enters the flow
covers: [MESSAGES-ERRORS-LOGGED]
complaints:
  - The connection fails, but there is no failed message and no alert
remedy: Turn on processErrorsAsEvent.
sender:
  eventType: platform-event
  channelName: /event/Order__e
steps:
  - fault: {at: "${subscribe}", error: SERVER_UNAVAILABLE}
  - start: {}
  - wait: 10s
  - expect: {errors: 1, messages: 0}
cases:
  pubsub: {vars: {subscribe: pubsub.subscribe}}
  cometd: {vars: {subscribe: cometd.subscribe}, sender: {transport: cometd}}

name: A poll that never subscribes gives a polling error, in the selected format
covers: [MESSAGES-ERROR-EVENTS]
complaints:
  - Each poll produces an error message and no events
symptom: The poll ended without having subscribed
cause: The org did not accept a subscription at any time in the poll.
remedy: See the errors before this one. The next poll resumes from the same position.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  operation: polling
  pollWaitTime: 5000
  processErrorsAsEvent: true
  payloadFormat: xml
steps:
  - start: {}
  - fault: {at: oauth.token, silence: true}
  - trigger: {}
  - wait: 70s
  - expect:
      runs: [{status: failed}]
      messages:
        - body: {$xpath: {/ErrorEvent/error/type: connection}}
        - headers: {CamelSalesforceErrorEvent: "true"}
          body: {$xpath: {/ErrorEvent/error/type: polling, /ErrorEvent/channel: /event/Order__e}}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}

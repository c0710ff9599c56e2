name: Subscription, connection and replay errors enter the flow when the option is on
covers: [MESSAGES-ERROR-EVENTS]
complaints:
  - The flow receives error messages that are not events, and the mapping fails on them
remedy: Route on the header CamelSalesforceErrorEvent.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  processErrorsAsEvent: true
  replayIdApproach: custom
  replayId: 7
steps:
  - fault: {at: oauth.token, error: maintenance}
  - fault: {at: "${subscribe}", error: daily-event-limit}
  - start: {}
  - wait: 10s
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: order}}
  - expect:
      messages:
        - {headers: {CamelSalesforceErrorEvent: "true"}, body: {error: {type: connection}}}
        - {headers: {CamelSalesforceErrorEvent: "true"}, body: {error: {type: subscription}}}
        - {headers: {CamelSalesforceErrorEvent: "true"}, body: {error: {type: replay}}}
        - {headers: {CamelSalesforceErrorEvent: {$absent: true}}, body: {data: {payload: {Ref__c: order}}}}
cases:
  pubsub: {vars: {subscribe: pubsub.subscribe}}
  cometd: {vars: {subscribe: cometd.subscribe}, sender: {transport: cometd}}

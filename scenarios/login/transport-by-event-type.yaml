name: Platform and change events come over Pub/Sub, PushTopic and generic events over CometD
covers: [LOGIN-TRANSPORTS]
complaints:
  - Which protocol and port does each type of event use?
sender:
  - {name: orders, eventType: platform-event, channelName: /event/Order__e}
  - {name: changes, eventType: change-data-capture, channelName: /data/AccountChangeEvent}
  - {name: accounts, eventType: push-topic, channelName: /topic/Account}
  - {name: notes, eventType: generic, channelName: /u/notes}
steps:
  - start: {}
  - expect:
      journal:
        subscribed:
          $contains:
            - {client: orders, transport: pubsub}
            - {client: changes, transport: pubsub}
            - {client: accounts, transport: cometd}
            - {client: notes, transport: cometd}

name: Each of the four event types arrives on its own channel
covers: [REPLAY-EVENT-TYPES]
complaints:
  - Which channel name belongs to which type of event?
sender:
  - {name: topic, eventType: push-topic, channelName: /topic/Account}
  - {name: generic, eventType: generic, channelName: /u/notes}
  - {name: orders, eventType: platform-event, channelName: /event/Order__e}
  - {name: changes, eventType: change-data-capture, channelName: /data/ContactChangeEvent}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal}}
  - publish: {channel: /u/notes, payload: Stocktaking on Friday}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - create: {object: Contact, fields: {LastName: Purchasing}}
  - expect:
      messages: [{channel: topic}, {channel: generic}, {channel: orders}, {channel: changes}]
      fates: {delivered: 4}

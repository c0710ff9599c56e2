name: A PushTopic tells only of watched fields on records that match its query
covers: [COMETD-PUSH-TOPIC-RULES]
complaints:
  - Updating a record does not trigger the PushTopic
org:
  pushTopics:
    Energy: SELECT Id, Name FROM Account WHERE Industry = 'Energy'
sender: {eventType: push-topic, channelName: /topic/Energy}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Bank, Industry: Banking}, as: bank}
  - create: {object: Account, fields: {Name: Wind, Industry: Energy}, as: wind}
  - update: {record: wind, fields: {Phone: "+49-30-555-0100"}} # not in the query
  - update: {record: bank, fields: {Industry: Energy}} # starts to match
  - update: {record: bank, fields: {Industry: Banking}} # stops matching, which nobody hears of
  - delete: {record: wind}
  - undelete: {record: wind}
  - expect:
      target:
        - data: {event: {type: created}, sobject: {$exact: {Id: "${wind}", Name: Wind}}}
        - data: {event: {type: updated}, sobject: {Name: Bank}}
        - data: {event: {type: deleted}, sobject: {$exact: {Id: "${wind}"}}}
        - data: {event: {type: undeleted}, sobject: {Name: Wind}}

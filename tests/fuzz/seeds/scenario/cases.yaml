vars: {channel: /event/Order__e, key: target}
cases: {pubsub: {}, cometd: {sender: {transport: cometd}, vars: {key: messages}}}
sender: {eventType: platform-event, channelName: "${channel}"}
steps:
  - publish: {channel: "${channel}", as: e, fields: {Qty__c: 1}}
  - emit: {object: Account, changeType: GAP_UPDATE}
  - expect: {"${key}": [{$contains: "${e}"}], rows: {SELECT Id FROM Account: 0}, reconciled: Account}

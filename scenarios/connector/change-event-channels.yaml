name: A change channel tells of create, update, delete and undelete
covers: [CONNECTOR-CHANNELS]
complaints:
  - Which operations does a change channel report?
org:
  objects: {Invoice__c: {}}
  changeDataCapture: [Account, Invoice__c]
sender: {channelName: "${channel}", transport: cometd}
steps:
  - start: {}
  - create: {object: "${object}", fields: {Name: First}, as: record}
  - update: {record: record, fields: {Name: Second}}
  - delete: {record: record}
  - undelete: {record: record}
  - expect:
      target:
        - data: {payload: {ChangeEventHeader: {entityName: "${object}", changeType: CREATE}, Name: First}}
        - data: {payload: {ChangeEventHeader: {changeType: UPDATE}, Name: Second}}
        - data: {payload: {ChangeEventHeader: {changeType: DELETE}}}
        - data: {payload: {ChangeEventHeader: {changeType: UNDELETE}}}
cases:
  every object: {vars: {channel: /data/ChangeEvents, object: Account}}
  a standard object: {vars: {channel: /data/AccountChangeEvent, object: Account}}
  a custom object: {vars: {channel: /data/Invoice__ChangeEvent, object: Invoice__c}}

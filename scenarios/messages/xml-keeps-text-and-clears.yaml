name: In XML, markup in a field stays text, and a cleared field is nil
covers: [MESSAGES-SHAPE, MESSAGES-CHANGE-IS-PARTIAL]
complaints:
  - Special characters such as ampersands are escaped in the XML
  - An emptied field comes as xsi:nil
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent, payloadFormat: xml}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal, Phone: +49-30-555-0100}}
  - start: {}
  - update: {record: elbtal, fields: {Name: Elbtal & <b>Söhne</b>, Phone: null}}
  - expect:
      target:
        - $xpath:
            /Event/data/payload/Name: Elbtal & <b>Söhne</b>
            /Event/data/payload/ChangeEventHeader/recordIds: "${elbtal}"
            count(//changedFields): 3
            "/Event/data/payload/Phone/@*[local-name()='nil']": "true"
cases:
  pubsub: {}
  pretty: {sender: {prettyPrint: true}}
  cometd: {sender: {transport: cometd}}

name: In a subscription's filter, an ampersand means or
covers: [COMETD-FILTER]
complaints:
  - A filter on the PushTopic channel lets more events through than expected
sender: {eventType: push-topic, channelName: "/topic/Account?Name='Smith & Sons'&Phone='555'"}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Smith & Sons}}
  - create: {object: Account, fields: {Name: Elbtal}, as: elbtal}
  - create: {object: Account, fields: {Name: Weser, Phone: "555"}}
  - expect:
      target: [{data: {sobject: {Name: Smith & Sons}}}, {data: {sobject: {Name: Weser}}}]
      fates: {delivered: 2, filtered: [elbtal]}

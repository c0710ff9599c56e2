name: Event Filter lets only the listed objects through
covers: [CONNECTOR-FILTER]
complaints:
  - Only some objects come through, and the changes of the others are filtered out
org: {changeDataCapture: [Account, Contact, Lead]}
sender: {channelName: /data/ChangeEvents, transport: cometd}
steps:
  - start: {}
  - create: {object: Account, fields: {Name: Elbtal}}
  - create: {object: Contact, fields: {LastName: Ng}, as: contact}
  - create: {object: Lead, fields: {LastName: Roy, Company: Weser}}
  - expect: {fates: "${fates}"}
cases:
  no filter: {vars: {fates: {delivered: 3}}}
  two objects:
    sender: {eventFilter: "Account, Lead"}
    vars: {fates: {delivered: 2, filtered: [contact]}}

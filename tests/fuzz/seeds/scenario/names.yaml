sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow: customer-master
steps:
  - create: {object: Account, as: a, count: 2, fields: {Name: "A${n}"}}
  - start: {replayIdApproach: custom, replayId: "${a[1].replayId}"}
  - transaction: {commitAfter: 1m, steps: [{update: {record: a, as: u, fields: {Phone: null}}}, {delete: {record: ["a[2]"]}}]}
  - define: {objects: {Account: {fields: {Tier__c: text}}}}
  - fault: {at: target, reply: {status: 500}, times: 2}
  - expect: {fates: {dropped: [u]}, positions: {saved: {main: "u[1]"}}, requests: {target: {count: 2, gaps: [1s]}}}

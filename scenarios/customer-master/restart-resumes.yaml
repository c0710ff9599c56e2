name: A restart resumes from the committed position
tags: [tutorial]
covers: [TUTORIAL-KEEPS-ITS-POSITION]
complaints:
  - Are changes lost while the flow is undeployed or restarted?
sender:
  eventType: change-data-capture
  subscriptionModel: salesforce-managed
  managedSubscriptionName: AccountChangesToCustomerMaster
flow: customer-master
cases:
  stopped: {vars: {outage: {stop: {}}}}
  killed: {vars: {outage: {kill: {}}}}
steps:
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - start: {}
  - update: {record: elbtal, as: before, fields: {Phone: +49-30-555-0901}}
  - expect: {target: 1, positions: {committed: before}}
  - "${outage}"
  - update: {record: elbtal, as: meanwhile, fields: {Phone: +49-30-555-0902}}
  - advance: 48h
  - start: {}
  - expect:
      target: [{items: [{fields: {Phone: +49-30-555-0902}}]}]
      positions: {committed: meanwhile}
      fates: {delivered: [before, meanwhile]}

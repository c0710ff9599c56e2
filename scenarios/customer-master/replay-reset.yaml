name: A replay reset sends everything again, and the customer master ignores it
description: >-
  The channel is restarted from Earliest with "Replay from UI configured value". Both old changes come again, but their
  versions are not newer than what the customer master holds.
tags: [tutorial]
covers: [MASTER-IGNORES-STALE-VERSIONS]
complaints:
  - All the old changes were sent again after a deployment or a reset
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
flow: customer-master
steps:
  - start: {}
  - create:
      object: Account
      as: elbtal
      fields: {Name: Elbtal Baustoffhandel, Phone: +49-30-555-0100, Website: https://example.com}
  - update: {record: elbtal, as: edit, fields: {Phone: null}}
  - expect: {target: 2, reconciled: Account}
  - stop: {}
  # Only the older change gets through this time, so applying it would bring the phone back.
  - fault: {at: target, after: 1, reply: {status: 503}}
  - start: {replayIdApproach: earliest, subscriptionBehaviourOnReset: configured-value}
  - expect:
      target: [{items: [{operation: CREATE, fields: {Phone: +49-30-555-0100}}]}]
      fates: {duplicated: [elbtal], delivered: [edit]}
      reconciled: Account

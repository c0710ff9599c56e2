name: Changes whose events have expired have to be fetched
description: The built-in sender never learns of them. A consumer that reconciles must miss no record.
covers: [CONSUMER-RECONCILES-AN-EXPIRY]
complaints:
  - After four days offline we need a backfill of the records that changed
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
cases:
  pubsub: {features: [pubsub, cdc, reconciles]}
  cometd: {features: [cometd, cdc, reconciles], sender: {transport: cometd}}
mustHappen:
  the org refused a replay ID that the consumer had saved: {refused: {replayId: {$absent: false}}}
steps:
  - start: {}
  - create: {object: Account, as: account, fields: {Name: Elbtal}}
  - expect: {fates: {delivered: 1}}
  - stop: {}
  - update: {record: account, fields: {Name: Nordlicht}}
  - create: {object: Account, fields: {Name: Südwerk}}
  - advance: 73h
  - start: {}
  - wait: 1m
  - until: {subscribed: /data/AccountChangeEvent}
  - create: {object: Account, fields: {Name: Westhafen}}
  - expect: {fates: {delivered: 2, expired: 2}, missingRecords: {Account: 2}}

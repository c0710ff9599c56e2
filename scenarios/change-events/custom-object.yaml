name: Every type of field of a custom object comes through
covers: [CONSUMER-EVERY-CHANGE]
complaints:
  - Changes of a custom object have dates, numbers or checkboxes in an unexpected format
org:
  extends: default
  objects:
    Site__c:
      fields: {Open__c: checkbox, Since__c: date, Seen__c: dateTime, Opens__c: time, Share__c: percent, Place__c: geolocation}
  changeDataCapture: [Site__c]
sender: {eventType: change-data-capture, channelName: /data/Site__ChangeEvent}
cases:
  pubsub: {}
  cometd: {sender: {transport: cometd}}
steps:
  - start: {}
  - create:
      object: Site__c
      as: site
      fields:
        Name: Harbour
        Since__c: 2024-02-29
        Seen__c: 2026-01-05T11:00:00+01:00
        Opens__c: "07:30:00.000Z"
        Share__c: 12.5
        Place__Latitude__s: 51.05
        Place__Longitude__s: 13.74
  - update: {record: site, fields: {Open__c: true, Place__Latitude__s: 51.06}}
  - expect:
      target:
        - data:
            payload:
              ChangeEventHeader: {entityName: Site__c}
              Open__c: false
              Since__c: 2024-02-29
              Seen__c: 2026-01-05T10:00:00.000Z
              Opens__c: "07:30:00.000Z"
              Share__c: 12.5
        - data: {payload: {Open__c: true, Place__c: {Latitude: 51.06, Longitude: 13.74}}} # a geolocation is sent whole

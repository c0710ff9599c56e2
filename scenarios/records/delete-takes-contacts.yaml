name: Deleting an Account deletes its Contacts, and undeleting it brings them back
description: The Contact that was deleted beforehand stays in the recycle bin.
tags: [records]
complaints:
  - Contacts were deleted together with their account, in a cascade
org: {changeDataCapture: [Account, Contact]}
sender: {eventType: change-data-capture, channelName: /data/ContactChangeEvent}
steps:
  - create: {object: Account, as: elbtal, fields: {Name: Elbtal Baustoffhandel}}
  - create: {object: Contact, as: contact, count: 2, fields: {LastName: "Buyer ${n}", AccountId: "${elbtal}"}}
  - delete: {record: "contact[1]"}
  - start: {}
  - delete: {record: elbtal}
  - undelete: {record: elbtal}
  - expect:
      records: {Account: 1, Contact: 1}
      journal:
        published:
          - {changeType: CREATE}
          - {changeType: CREATE}
          - {changeType: CREATE}
          - {changeType: DELETE, recordIds: ["${contact[1]}"]}
          - {changeType: DELETE, recordIds: ["${elbtal}"]}
          - {changeType: DELETE, recordIds: ["${contact[2]}"]}
          - {changeType: UNDELETE, recordIds: ["${elbtal}"]}
          - {changeType: UNDELETE, recordIds: ["${contact[2]}"]}
      fates: {delivered: 2}

name: A text field becomes a number, and loses what is not one
tags: [records]
complaints:
  - Values disappeared when the type of a field was changed
symptom: became number and lost 1 of its values
cause: Changing a field's type empties every value that the new type cannot hold, and one change event with the ID 001* stands for them all.
remedy: Export the field before changing its type, and read the whole object again on an ID that ends in *.
org:
  extends: default
  objects: {Account: {fields: {Grade__c: text}}}
  records:
    Account: [{Name: Elbtal, Grade__c: "12.5"}, {Name: Spreewald, Grade__c: gold}]
sender: {eventType: change-data-capture, channelName: /data/AccountChangeEvent}
steps:
  - start: {}
  - define: {objects: {Account: {fields: {Grade__c: number}}}}
  - expect:
      rows:
        SELECT Grade__c FROM Account ORDER BY Name: [{Grade__c: 12.5}, {Grade__c: null}]
      journal: {published: [{recordIds: ["001*"]}]}
      fates: {delivered: 1}

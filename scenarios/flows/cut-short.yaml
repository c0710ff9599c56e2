name: A message that a kill cuts short is reported at the next start
covers: [FLOW-KEEPS-FAILURES]
complaints:
  - A message was interrupted by a crash or restart, and never finished
symptom: was cut short
cause: The sender was killed after it had saved the position, and before the flow had delivered the message.
remedy: The message is in the message log. Send it again with `orgsim resend`.
sender: {eventType: platform-event, channelName: /event/Order__e}
steps:
  - start: {}
  - fault: {at: target, silence: true}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: A-1}}
  - kill: {}
  - start: {}
  - expect:
      journal: {log: {$contains: {level: warning, text: {$contains: was cut short}}}}
      fates: {dropped: [order]}

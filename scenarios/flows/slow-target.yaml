name: A target that never answers fails the message at its timeout
covers: [FLOW-KEEPS-FAILURES]
complaints:
  - The target does not answer in time, and the message fails with a timeout
  - The call to the backend takes too long
symptom: HTTP_TIMED_OUT
cause: The receiver did not answer in time, and a client-managed position had been saved on receipt.
remedy: Send the message again with `orgsim resend`, or queue failures in the exception subprocess.
sender: {eventType: platform-event, channelName: /event/Order__e}
flow: {steps: [{http: {timeout: 20s}}]}
steps:
  - start: {}
  - fault: {at: target, silence: true}
  - publish: {channel: /event/Order__e, as: order, fields: {Ref__c: A-1}}
  - wait: 19s
  - expect: {journal: {finished: 0}}
  - wait: 1s
  - expect: {messages: [{status: failed, error: {code: HTTP_TIMED_OUT}}]}
  - restart: {}
  - expect:
      journal: {log: {$contains: {text: {$contains: holds 1 undelivered message}}}}
      fates: {dropped: [order]}

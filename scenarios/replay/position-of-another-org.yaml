name: A position that was saved in one org is not offered to another
covers: [REPLAY-SAVED-WINS]
complaints:
  - We pointed the sender at another org or a refreshed sandbox, and it does not go on from its position
symptom: The saved position is in org
cause: The sender now signs in to another org, such as a refreshed sandbox, with the state of the old one.
remedy: Give each org its own state, and choose where to start with Replay Id Approach.
sender:
  eventType: platform-event
  channelName: /event/Order__e
  safeguards: true
steps:
  - start: {}
  - publish: {channel: /event/Order__e, fields: {Ref__c: A-1}}
  - fault:
      at: oauth.token
      times: always
      reply:
        status: 200
        body:
          access_token: token-of-the-other-org
          instance_url: https://other.my.salesforce.com
          id: https://login.salesforce.com/id/00D000000000002AAA/005000000000001AAA
  - restart: {}
  - expect:
      errors: {$contains: {type: replay, code: OTHER_ORG}}
  - heal: {}
  - wait: 5m
  - expect:
      journal: {subscribed: [{from: latest}, {from: {$not: custom}}]}

name: The password is changed under a running sender, and later changed back
complaints:
  - The integration user keeps getting locked out since its password was changed
sender: {eventType: generic, channelName: /u/notes, replayIdApproach: earliest}
steps:
  - start: {}
  - define: {users: {integration: {password: Changed-1}}}
  - expire: sessions
  - publish: {channel: /u/notes, payload: wake up}
  - wait: 10m
  - define: {users: {integration: {password: null}}}
  - wait: 6m
  - expect: "${then}"
  - wait: 10m
  - expect: {journal: {login: 2}}
cases:
  the sender keeps trying, and locks the user out:
    symptom: is locked out
    cause: The sender tried an old password again and again, so the org locked the user out for a while.
    remedy: Stop the flow, update the credential, and unlock the user. Client credentials have no lockout.
    vars: {then: {journal: {login: 1}, requests: {oauth.token: {count: {$gte: 12}}}}}
  with safeguards it tries rarely:
    sender: {safeguards: true}
    vars: {then: {journal: {login: 2}, requests: {oauth.token: 3}}}

name: The token is revoked and the password changed, so the run fails at once with the login error
tags: [relogin-also-fails]
covers: [LOGIN-FAILURE-IS-REPORTED]
complaints:
  - Nothing works since the password expired or was reset
symptom: authentication failure
cause: The password was changed, so the login that follows a 401 fails too.
remedy: Update the saved credential. The next run then works.
sender: {processingMode: schedule, integration: SAP, interface: AccountExport}
steps:
  - create: {object: Account, fields: {Name: Elbtal}}
  - start: {}
  - trigger: {}
  - expect: {runs: [{status: completed}]}
  - define: {users: {integration: {password: changed-on-monday}}}
  - expire: sessions
  - trigger: {}
  - expect: {runs: [{status: failed, text: {$contains: authentication failure}}]}
  - define: {users: {integration: {password: null}}}
  - wait: 15m
  - trigger: {}
  - expect: {runs: [{status: completed, records: 1}]}

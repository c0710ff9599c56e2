name: A token that is used every hour never idles out
description: The two hours of a session count from its last use, and not from the login.
covers: [LOGIN-RATE]
complaints:
  - When does the access token expire?
sender: {processingMode: schedule, integration: SAP, interface: AccountExport, scheduler: {every: "${interval}"}}
cases:
  hourly: {vars: {interval: 1h, runs: 9, logins: 1}}
  every three hours: {vars: {interval: 3h, runs: 3, logins: 3}}
steps:
  - start: {}
  - wait: 9h
  - expect: {runs: "${runs}", errors: 0, requests: {oauth.token: "${logins}"}}

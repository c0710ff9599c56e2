name: A caller who is not entitled to the endpoint gets 403
tags: [auto-switch]
covers: [AUTO-SWITCH-CALLER]
complaints:
  - Our system gets 403 Forbidden when it calls the endpoint of the flow
remedy: Give the caller the credential that httpsCredential names.
sender: {https: /accounts, httpsCredential: SalesforceUser}
flow: auto-switch
steps:
  - start: {}
  - post:
      path: /accounts
      generate: {accounts: 1, contacts: 0}
      caller: {user: visitor, password: visitor}
      reply: {status: 403}
  - expect: {requests: {skyvva.integrate: 0}, records: {Account: 0}}
  - post: {path: /accounts, generate: {accounts: 1, contacts: 0}, reply: {status: 200}}
  - expect: {records: {Account: 1}}

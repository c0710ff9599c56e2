name: 4,460 Accounts make 223 baskets, of which the reply mentions one
description: Contacts do not change the count, so each Account has one here instead of the tutorial's thirty.
tags: [auto-switch]
covers: [AUTO-SWITCH-PART-SIZE, AUTO-SWITCH-ACCEPTED]
complaints:
  - The reply to a large upload mentions only a few of the records that we sent
sender: {https: /accounts}
flow: auto-switch
steps:
  - start: {}
  - post:
      path: /accounts
      generate: {accounts: 4460, contacts: 1}
      reply: {status: 200, body: {StatusMsg: Basket has been created successfully, GlobalStatus: {Total: 40}}}
  - expect: {baskets: 223, records: {Account: 0}}

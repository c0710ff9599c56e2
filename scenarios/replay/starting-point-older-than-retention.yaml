name: A restart long after the starting point says that events may have expired
complaints:
  - The new flow was stopped for days before its first event, and nothing says that changes are missing
sender: {safeguards: true}
steps:
  - start: {}
  - stop: {}
  - create: {object: Account, as: gone, fields: {Name: Gone}}
  - advance: "${outage}"
  - start: {}
  - expect:
      fates: {expired: [gone]}
      journal: {log: {$contains: {level: warning, text: {$contains: longer ago than Salesforce keeps events}}}}
cases:
  change events: {vars: {outage: 73h}, sender: {channelName: /data/AccountChangeEvent}}
  push topic: {vars: {outage: 25h}, sender: {channelName: /topic/Account}}

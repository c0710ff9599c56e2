name: The logging option decides how much is logged
covers: [LOGIN-LOGGING]
complaints:
  - The log shows too little to debug, or shows payloads that it should not
sender: {eventType: generic, channelName: /u/notes, loggingOption: "${level}"}
steps:
  - start: {}
  - publish: {channel: /u/notes, payload: hello}
  - expect: {target: 1, journal: {log: "${logged}"}}
cases:
  trace: {vars: {level: trace, logged: {$contains: {level: trace}}}}
  default: {vars: {level: default, logged: {$contains: {level: info}, $not: {$contains: {level: trace}}}}}
  error: {vars: {level: error, logged: 0}}

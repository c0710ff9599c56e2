name: The replay ID of a keep-alive lasts for 72 hours, and not a moment longer
covers: [PUBSUB-KEEP-ALIVE-POSITION, REPLAY-FALLBACK]
complaints:
  - How long is the latest replay ID of a keep-alive valid?
sender: {eventType: platform-event, channelName: /event/Order__e, safeguards: true}
cases:
  a second before: {vars: {outage: 71h59m59s, errors: 0}}
  on the dot: {vars: {outage: 72h, errors: [{type: replay}]}}
steps:
  - start: {}
  - wait: 2m # the first keep-alive
  - stop: {}
  - advance: "${outage}"
  - start: {}
  - expect: {errors: "${errors}"}

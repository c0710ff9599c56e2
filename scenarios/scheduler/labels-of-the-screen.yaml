name: The Scheduler tab may be typed as the screen shows it
complaints:
  - The poll runs at another hour than the one on the Scheduler tab
sender: {channelName: /event/Order__e, operation: Topic - Polling, pollWaitTime: 1000, Scheduler: "${tab}"}
steps:
  - start: {}
  - wait: 36h
  - expect: {journal: {run: [{at: "2026-01-06T05:00:01.000Z"}]}}
cases:
  on a day: {vars: {tab: {Schedule on Day: 2026-01-06, Time: "06:00", Time Zone: Europe/Berlin}}}
  on a day, grouped: {vars: {tab: {Schedule on Day: {Date: 2026-01-06, Time: "05:00"}}}}
  daily: {vars: {tab: {Schedule to Recur: Daily, Time: "05:00"}}}
  weekly: {vars: {tab: {Schedule to Recur: {Weekly: [Tuesday], Time: "06:00"}, Time Zone: Europe/Berlin}}}
  at an interval: {vars: {tab: {Schedule to Recur: 19h}}}

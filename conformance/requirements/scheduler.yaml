# When polls and queries run. The scenarios are in scenarios/scheduler.

- id: SCHEDULER-ON-DAY
  text: Schedule on Day runs on its date alone, and is reported if that has passed.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: A flow that will never run looks the same as one that is waiting.
  fix: Work out the first firing at the start.

- id: SCHEDULER-RECURS
  text: Schedule to Recur runs on the chosen days, by the clock of its time zone.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Business hours and month ends are local.
  fix: Choose days and times in the zone, and convert last.

- id: SCHEDULER-DAYLIGHT-SAVING
  text: A daily time that the clocks skip or repeat still runs once that day.
  level: SHOULD
  standards: [skyvva]
  features: [query]
  why: Otherwise one night a year has no export, and another has two.
  fix: Work out one instant for each date.

- id: SCHEDULER-ONE-AT-A-TIME
  text: >-
    A channel has one run at a time, and none once it has stopped; firings that are missed are not made up
    one by one.
  level: MUST
  standards: [skyvva]
  features: [query]
  why: Runs that overlap or queue up send the same data several times.
  fix: Skip a firing while a run is going, and work out the next from the present.

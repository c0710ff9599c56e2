sources = files(
  'builtin.c', 'evidence.c', 'feedback.c', 'must_happen.c',
  'names.c', 'owed.c', 'pool.c', 'requirements.c', 'runner.c', 'scenario.c', 'selection.c',
  'suite.c', 'upsert_keys.c', 'world.c',
  'checker/arrival.c', 'checker/damage.c', 'checker/likeness.c',
  'checker/model.c', 'checker/cause.c', 'checker/checker.c', 'checker/fate.c', 'checker/finding.c',
  'checker/marker.c', 'checker/read_org.c', 'checker/read_outsider.c', 'checker/read_sender.c',
  'checker/cause_text.c', 'checker/read_flow.c', 'checker/read_records.c', 'checker/story.c', 'checker/traffic.c', 'checker/trail.c',
  'consumer/activity.c', 'consumer/drive.c',
  'consumer/adapt.c', 'consumer/consumer.c', 'consumer/observer.c',
  'consumer/process.c', 'consumer/reaper.c', 'consumer/skip.c', 'consumer/subject.c', 'consumer/transcript.c',
  'consumer/variables.c', 'consumer/verdict.c',
  'control/batch.c', 'control/control.c', 'control/guard.c', 'control/guest.c', 'control/recorder.c',
  'control/live_fates.c', 'control/replay.c', 'control/state.c',
  'expect/contents.c',
  'expect/expect.c', 'expect/fates.c', 'expect/positions.c', 'expect/records.c', 'expect/traffic.c',
  'explore/explore.c', 'explore/shrink.c', 'explore/trial.c', 'explore/trouble.c',
  'find/find.c', 'find/index.c', 'find/quotes.c', 'find/rank.c',
  'import/capture.c', 'import/draft.c', 'import/envelope.c', 'import/field_lists.c', 'import/fields.c',
  'import/import.c', 'import/mask.c', 'import/order.c', 'import/printed.c', 'import/remarks.c', 'import/rows.c',
  'import/series.c', 'import/values.c', 'import/xml_value.c',
  'steps/org.c', 'steps/rehearse.c', 'steps/sender_names.c', 'steps/stage.c', 'steps/subject.c', 'steps/table.c', 'steps/time.c',
  'steps/sample.c', 'steps/write.c',
)

conformance = declare_dependency(
  link_with: static_library('conformance', sources, dependencies: [sim, sender, reports, tracer]),
  dependencies: [sim, sender, reports, tracer],
)

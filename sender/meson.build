sources = files(
  'channel.c', 'credentials.c', 'flow_file.c', 'label.c', 'login.c', 'login_advice.c', 'schedule.c', 'sender.c',
  'settings.c', 'settings_table.c', 'soql_text.c', 'state.c', 'url.c', 'xml.c',
  'flow/content.c', 'flow/customer_changes.c', 'flow/endpoint.c', 'flow/exec.c', 'flow/flow.c',
  'flow/http_step.c', 'flow/line_child.c', 'flow/mail.c', 'flow/message_log.c', 'flow/plan.c', 'flow/post.c',
  'flow/queues.c', 'flow/run.c', 'flow/salesforce_step.c', 'flow/sample_upload.c', 'flow/scope.c',
  'flow/steps.c', 'flow/convert.c', 'flow/java_date.c', 'flow/script.c', 'flow/simple.c', 'flow/split.c',
  'flow/unsent.c', 'flow/variables.c', 'flow/xpath.c',
  'iflow/activities.c', 'iflow/archive.c', 'iflow/draft.c', 'iflow/graph.c', 'iflow/iflow.c', 'iflow/model.c',
  'iflow/receivers.c', 'iflow/sender_channel.c',
  'receiver/interface_query.c', 'receiver/receiver.c', 'receiver/tier.c', 'receiver/upload.c', 'receiver/upload_json.c',
  'receiver/upload_xml.c',
  'source/bayeux.c', 'source/children.c', 'source/cometd.c', 'source/duplicates.c', 'source/event.c',
  'source/feed.c',
  'source/fetched.c', 'source/https.c', 'source/intake.c', 'source/managed.c', 'source/page.c',
  'source/position.c', 'source/pubsub.c', 'source/pubsub_call.c', 'source/query.c', 'source/schema_cache.c',
  'source/retries.c', 'source/soql_call.c', 'source/stream.c',
)

sender = declare_dependency(
  link_with: static_library('sender', sources, dependencies: [wire]),
  dependencies: [wire],
)

pubsub = custom_target('pubsub', input: 'pubsub.proto', output: ['pubsub.pb-c.c', 'pubsub.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])

sources = files(
  'avro.c', 'change_header.c', 'entry.c', 'event_json.c', 'event_schema.c', 'record_id.c', 'replay_id.c',
  'upload_roots.c',
)

wire = declare_dependency(
  link_with: static_library('wire', sources, pubsub, dependencies: [base]),
  dependencies: [base],
  sources: pubsub[1],
)

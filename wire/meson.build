generated += custom_target('pubsub', input: 'pubsub.proto', output: ['pubsub.pb-c.c', 'pubsub.pb-c.h'],
  command: [find_program('protoc-c'), '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'])

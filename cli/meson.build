cli_sources = files(
  'check.c', 'conform.c', 'consumer_setup.c',
  'ctl.c', 'explain.c', 'explore.c', 'find.c', 'import.c', 'iflow.c', 'init.c', 'listen.c',
  'main.c', 'project.c', 'report.c', 'resend.c', 'run.c', 'schema.c', 'send.c', 'send_file.c', 'send_log.c', 'serve.c',
)

pages = custom_target('pages', output: 'pages.c', capture: true,
  command: [find_program('../scripts/embed'), '@INPUT@'],
  input: run_command('sh', '-c', 'ls pages/*', check: true).stdout().split())

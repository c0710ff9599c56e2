pages = files(
  'pages/axis.js', 'pages/dom.js', 'pages/entries.js', 'pages/fates.js', 'pages/list.js', 'pages/style.css',
  'pages/timeline.js',
  'pages/console.html', 'pages/console.js', 'pages/console_actions.js', 'pages/console_api.js',
  'pages/console_fates.js', 'pages/console_records.js', 'pages/console_views.js',
  'pages/report.html', 'pages/report.js', 'pages/report_data.js', 'pages/report_overview.js',
  'pages/report_scenario.js',
)
embedded = custom_target('pages', input: pages, output: 'pages.c', capture: true,
  command: [find_program('../scripts/embed'), '@INPUT@'])

sources = files(
  'command_line.c', 'console.c', 'digest.c', 'html.c', 'junit.c', 'markdown.c', 'merge.c', 'results.c', 'terminal.c',
)

reports = declare_dependency(
  link_with: static_library('reports', sources, embedded, dependencies: [base, wire]),
  dependencies: [base, wire],
)

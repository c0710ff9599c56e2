pages = files(
  'pages/console.html', 'pages/console.js', 'pages/console_actions.js', 'pages/console_api.js',
  'pages/console_views.js', 'pages/dom.js', 'pages/entries.js', 'pages/report.html', 'pages/report.js',
  'pages/report_scenario.js', 'pages/style.css', 'pages/timeline.js',
)
embedded = custom_target('pages', input: pages, output: 'pages.c', capture: true,
  command: [find_program('../scripts/embed'), '@INPUT@'])

sources = files(
  'console.c', 'digest.c', 'html.c', 'junit.c', 'markdown.c', 'merge.c', 'results.c', 'terminal.c',
)

reports = declare_dependency(
  link_with: static_library('reports', sources, embedded, dependencies: [base]),
  dependencies: [base],
)

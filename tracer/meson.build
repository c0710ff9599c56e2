sources = files('link.c')
if host_machine.cpu_family() == 'x86_64'
  sources += files(
    'availability.c', 'calls.c', 'clocks.c', 'crash.c', 'sockets.c', 'tcp.c', 'timers.c', 'tracer.c', 'tree.c',
    'waits.c',
  )
  static_library('tracer_unsupported', 'unsupported.c', dependencies: libraries) # so that it is linted
else
  sources += files('unsupported.c')
endif

tracer = declare_dependency(
  link_with: static_library('tracer', sources, dependencies: libraries),
  dependencies: libraries,
)

project('orgsim', 'c', version: '0.1.0', meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=2', 'debug=false'])

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DORGSIM_VERSION="@0@"'.format(meson.project_version()), '-g1', '-fno-plt',
  '-fstack-protector-strong', '-Wshadow', '-Wmissing-prototypes',
  # Tables leave their trailing columns out, and callbacks share signatures.
  '-Wno-missing-field-initializers', '-Wno-missing-braces', '-Wno-unused-parameter',
  get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : [],
  language: 'c')

found = [dependency('threads'), compiler.find_library('m')]
foreach name : ['glib-2.0', 'jansson', 'libfyaml', 'libxml-2.0', 'sqlite3', 'gnutls', 'libmicrohttpd',
                'libnghttp2', 'libcurl', 'libprotobuf-c', 'zlib']
  found += dependency(name, include_type: 'system')
endforeach
# gRPC's pkg-config file adds libraries that its C interface does not need.
found += [compiler.find_library('grpc'), compiler.find_library('gpr')]
libraries = declare_dependency(dependencies: found, include_directories: '.')

foreach folder : ['base', 'tracer', 'wire', 'sim', 'sender', 'scripthost', 'reports', 'conformance', 'cli', 'tests']
  subdir(folder)
endforeach

orgsim = executable('orgsim', cli_sources, dependencies: conformance, link_depends: script_host, install: true)

# The program looks for its files in share/orgsim beside its own bin/.
foreach folder : ['scenarios', 'fixtures']
  install_subdir(folder, install_dir: 'share/orgsim')
endforeach
# It is written at every build, since a new scenario file changes it too.
custom_target('find.db', output: 'find.db', command: [orgsim, 'find', '--write-index', '@OUTPUT@'],
  build_always_stale: true, install: true, install_dir: 'share/orgsim')
install_subdir('conformance/requirements', install_dir: 'share/orgsim/conformance')
foreach folder : ['docs', 'examples']
  install_subdir(folder, install_dir: 'share/doc/orgsim')
endforeach
install_data('README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', install_dir: 'share/doc/orgsim')
install_data('packaging/orgsim.bash', rename: 'orgsim', install_dir: 'share/bash-completion/completions')
custom_target('manual', output: 'orgsim.1', capture: true, command: [find_program('scripts/manual'), orgsim],
  install: true, install_dir: 'share/man/man1')

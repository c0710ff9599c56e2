project('orgsim', 'c', version: '0.2.0', meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'optimization=2', 'debug=false'])

compiler = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DORGSIM_VERSION="@0@"'.format(meson.project_version()), '-g1', '-fno-plt',
  '-fstack-protector-strong', '-Wshadow', '-Wmissing-prototypes',
  # Tables leave their trailing columns out, and callbacks share signatures.
  '-Wno-missing-field-initializers', '-Wno-missing-braces', '-Wno-unused-parameter',
  get_option('fuzz') ? ['-fsanitize=fuzzer-no-link'] : [],
  language: 'c')

# The oldest version of each library that has all that the code uses.
oldest = {
  'glib-2.0': '2.74',         # g_ptr_array_new_null_terminated
  'jansson': '2.14',          # json_object_getn
  'libfyaml': '0.7.9',        # fy_diag_errors_iterate
  'libxml-2.0': '2.9.10',     # a limit on the operations of an XPath
  'sqlite3': '3.36',          # sqlite3_serialize in the default build
  'gnutls': '3.5.6',          # GNUTLS_NO_TICKETS
  'libmicrohttpd': '0.9.73',  # MHD_OPTION_SIGPIPE_HANDLED_BY_APP
  'libnghttp2': '1.20',       # nghttp2_option_set_no_closed_streams
  'libcurl': '7.80',          # CURLOPT_PREREQFUNCTION
  'libprotobuf-c': '1.3.1',   # protobuf_c_empty_string
  'libzip': '1.0',            # zip_open_from_source
  'zlib': '1.2',              # deflateBound
}
found = [dependency('threads'), compiler.find_library('m')]
unfit = []
foreach name, version : oldest
  library = dependency(name, include_type: 'system', method: 'pkg-config', required: false)
  found += library
  if not library.found()
    unfit += '@0@ is missing; orgsim needs @1@ or later'.format(name, version)
  elif library.version().version_compare('<' + version)
    unfit += '@0@ @1@ is too old; orgsim needs @2@ or later'.format(name, library.version(), version)
  endif
endforeach
# gRPC's pkg-config file has the number of its C interface and not of the release, and adds libraries that we do not need.
if not compiler.has_header('grpc/grpc.h')
  unfit += 'gRPC is missing; orgsim needs 1.45 or later'
elif not compiler.has_header_symbol('grpc/grpc_security.h', 'grpc_channel_create')
  unfit += 'gRPC is too old; orgsim needs 1.45 or later'
endif
if unfit.length() > 0
  error('\n  '.join([''] + unfit + ['docs/install.md says which systems have these.']))
endif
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

project('orgsim', 'c', version: '0.1.0', meson_version: '>=0.61',
  default_options: ['c_std=c17', 'warning_level=2', 'werror=true', 'optimization=2', 'debug=true'])

# Tables leave their trailing columns out.
add_project_arguments('-D_GNU_SOURCE', '-Wno-missing-field-initializers', '-Wno-missing-braces', '-Wno-unused-parameter', '-Wshadow',
  '-Wmissing-prototypes', '-DORGSIM_VERSION="' + meson.project_version() + '"', language: 'c')

libraries = [dependency('threads'), meson.get_compiler('c').find_library('m')]
foreach name : ['glib-2.0', 'jansson', 'libfyaml', 'libxml-2.0', 'sqlite3', 'gnutls', 'libmicrohttpd',
                'libnghttp2', 'libcurl', 'libprotobuf-c', 'zlib']
  libraries += dependency(name, include_type: 'system')
endforeach
# grpc's own pkg-config file drags in libraries that its C interface does not need.
libraries += [meson.get_compiler('c').find_library('grpc'), meson.get_compiler('c').find_library('gpr')]

root = include_directories('.')
source_dir = '-DORGSIM_SOURCE_DIR="' + meson.project_source_root() + '"'
fs = import('fs')
generated = []
if fs.exists('wire/pubsub.proto')
  subdir('wire')
endif
layers = []
foreach folder : ['base', 'wire', 'sim', 'sender', 'reports', 'conformance']
  found = run_command('sh', '-c', 'find ' + folder + ' -name "*.c" 2>/dev/null | sort', check: false).stdout().split()
  if generated.length() > 0 and folder != 'base'
    found += folder == 'wire' ? [generated[0]] : [generated[0][1]]
  endif
  if folder == 'reports' and fs.exists('reports/meson.build')
    subdir('reports')
    found += pages
  endif
  layers = [static_library(folder + 'lib', found, include_directories: root, dependencies: libraries, c_args: folder == 'base' ? [source_dir] : [])] + layers
endforeach
headers = generated.length() > 0 ? [generated[0][1]] : []
executable('orgsim', run_command('sh', '-c', 'ls cli/*.c', check: false).stdout().split(), headers,
  include_directories: root, dependencies: libraries, link_with: layers)
subdir('tests')

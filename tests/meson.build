foreach file : run_command('sh', '-c', 'ls unit/*_test.c 2>/dev/null', check: false).stdout().split()
  executable(fs.stem(file), file, headers, include_directories: root, link_with: layers,
    dependencies: [libraries, dependency('cmocka'), meson.get_compiler('c').find_library('avro')])
endforeach

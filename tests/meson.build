unit_tests = [
  'avro_test', 'bus_test', 'checker_test', 'customer_changes_test', 'customer_master_test', 'damage_test',
  'document_test', 'formula_test',
  'payload_test', 'private_org_test', 'records_test', 'replay_id_test', 'requirements_test', 'row_store_test', 'settings_test',
  'soql_test', 'text_diff_test', 'tracer_test', 'transport_test', 'upload_test',
]
fuzz_targets = [
  'avro', 'capture', 'csv', 'formula', 'grpc', 'http', 'iflow', 'journal', 'metadata_xml', 'org_reply', 'record_json', 'scenario',
  'soql', 'template', 'upload', 'upload_parts',
]

if get_option('tests')
  test_libraries = [conformance, dependency('cmocka'), compiler.find_library('avro')]
  foreach name : unit_tests
    test(name, executable(name, 'unit' / name + '.c', dependencies: test_libraries))
  endforeach
endif

foreach name : fuzz_targets
  source = 'fuzz' / name + '.c'
  if get_option('fuzz')
    executable('fuzz_' + name, source, dependencies: conformance, link_args: '-fsanitize=fuzzer')
  elif get_option('tests')
    static_library('fuzz_' + name, source, dependencies: conformance) # so that it is compiled and linted
  endif
endforeach

sources = files(
  'address.c', 'conduit.c', 'csv.c', 'delay_line.c', 'extends.c', 'path.c',
  'fail.c', 'http_client.c', 'http_server.c', 'instant.c', 'journal.c',
  'json_text.c', 'jw.c', 'large_text.c', 'listener.c', 'loop.c', 'match.c', 'node.c', 'printable.c', 'rng.c', 'rpc_client.c', 'rpc_connection.c', 'rpc_server.c',
  'shape.c', 'shape_describe.c', 'span.c', 'spool.c', 'sqlite_file.c', 'template.c', 'text.c', 'tls.c', 'xml_stream.c',
  'xml_text.c', 'yaml.c', 'yaml_write.c',
)

base = declare_dependency(
  link_with: static_library('base', sources, dependencies: [libraries],
    c_args: '-DORGSIM_SOURCE_DIR="@0@"'.format(meson.project_source_root())),
  dependencies: [libraries],
)

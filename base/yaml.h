/* Reads YAML and JSON into nodes, and writes nodes as YAML. Duplicate keys are refused. */
#pragma once

#include "base/node.h"

enum {
    YAML_MAX_BYTES = 64 << 20,
    YAML_MAX_DEPTH = 64,
    YAML_MAX_FILE_VALUES = 2000000, /* remote text may have JSON_MAX_VALUES */
};

/* Each returns a new reference, or NULL with a FAIL_INPUT error. An empty document is a NODE_NULL node. */
struct node *yaml_load(const char *path, GError **error);

/* Reads text that is, or is about to be, the file at `path`. */
struct node *yaml_parse_file(const char *path, const char *text, size_t length, GError **error);

/* Reads remote text, which can name no file (see node_path). `name` stands for it in messages. */
struct node *yaml_parse(const char *name, const char *text, size_t length, GError **error);

/* Appends a document that yaml_parse reads back the same: block style, with short values on one line. */
void yaml_write(GString *out, const struct node *node);

/* Reads a metadata XML file as a tree of nodes, so that its values keep their places. */
#pragma once

#include "base/node.h"

/* An element with children is a mapping from each child's name to the list of the children with that name;
 * any other is a scalar. Returns a new reference to the root's mapping, or NULL. */
struct node *metadata_xml_load(const char *path, GError **error);
struct node *metadata_xml_parse(const char *name, const char *text, size_t length, GError **error);

/* The first child of that name, its text, and whether that says true. Each takes NULL. */
const struct node *metadata_child(const struct node *element, const char *name);
const char *metadata_text(const struct node *element, const char *name, const char *fallback);
bool metadata_flag(const struct node *element, const char *name);

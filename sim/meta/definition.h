/* Reads the keys `objects` and `events` into builders. Private to sim/meta. */
#pragma once

#include "base/node.h"
#include "sim/meta/builder.h"

enum { META_MAX_OBJECTS = 3000, META_MAX_FIELDS = 1100, META_MAX_NAME_LENGTH = 120 };

/* Returns the finished builders of every object and event that the definition gives the org, or NULL.
 * The array frees them. A custom object's prefix has only its first letter as yet. */
GPtrArray *definition_build(const struct node *definition, const GPtrArray *packages, GError **error);

/* The rest is shared by definition.c and field_definition.c. */

struct object_builders {
    GPtrArray *builders;
    GHashTable *by_name;
};

static inline bool given(const struct node *map, const char *key)
{
    return node_is(map, NODE_MAP) && !node_is(node_get(map, key), NODE_NULL);
}

bool definition_check_name(const struct node *name, GError **error);

/* The same, and that `seen` lacks it. */
bool definition_check_first_mention(GHashTable *seen, const struct node *name, GError **error);

/* Whether the store or a change event has a use of its own for a name that an object or field is about to
 * get. */
bool definition_is_reserved(const char *name, bool custom);

bool definition_fail_unknown_object(const struct object_builders *reading, const struct node *name,
                                    GError **error);

/* Each takes an entry of `objects` or `events`. The second needs the fields of every object. */
bool definition_read_fields(const struct object_builders *reading, const struct node_entry *object,
                            GError **error);
bool definition_type_roll_ups(const struct object_builders *reading, const struct node_entry *object,
                              GError **error);

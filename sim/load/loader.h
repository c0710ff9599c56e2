/* One load in progress, shared by the readers of each format. Private to sim/load.
 *
 * A source has its own names for records: another org's IDs, or the `@Ref` of a tree file. The loader maps
 * them to IDs here, and settles at the end any lookup that points to a record further on. */
#pragma once

#include "sim/load/load.h"
#include "sim/records/records.h"

struct loader {
    const struct part_env *env;
    const struct meta *meta;
    struct records *records;
    GHashTable *ids;            /* a source's name for a record -> its ID, where they differ */
    GArray *links;              /* lookups yet to be settled */
    guint first_link;           /* those from here on belong to the record being read */
    char *source_name;          /* of the record being read, or NULL */
    GHashTable *warned;         /* the names of the fields that have been reported */
    const struct node *options; /* the entry of `recordFiles` being read, if it is a mapping */
};

/* Whether the file's `ignore` lists this field or column. */
bool loader_ignores(const struct loader *loader, const char *name);

/* Whether `name` is a standard field that the org lacks or an address as a whole, rather than a slip or a
 * custom field yet to be defined. If so it is reported, once. */
bool loader_passes_over(struct loader *loader, const struct object *object, const struct node *name);

/* Adds the remedy to the error just set about a field or column. Returns false. */
bool loader_suggest_ignore(const char *name, GError **error);

/* Sets a field of the record being read, translating IDs and references. `value` is not kept. */
bool loader_set(struct loader *loader, struct record *record, const struct field *field,
                const struct node *value, GError **error);

/* Stores it. `id` may be NULL. */
bool loader_store(struct loader *loader, const struct record *record, const struct node *at,
                  char id[RECORD_ID_SIZE], GError **error);

bool load_csv(struct loader *loader, const struct node *name, GError **error);
bool load_tree(struct loader *loader, const struct node *name, GError **error);

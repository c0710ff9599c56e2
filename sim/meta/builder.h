/* Builds one object: first a list of fields as written, then the finished, immutable whole. Private to
 * sim/meta. */
#pragma once

#include "sim/meta/standard.h"

struct builder {
    struct object object; /* first, so that an object can be freed through its own pointer */
    GArray *written;      /* of struct field, before compounds are expanded */
    GStringChunk *texts;
    GPtrArray *blocks;
    GPtrArray *nodes; /* that its origins point to, or NULL */
    bool is_shared;
};

/* `name` is copied, and may be NULL for the template's own. */
struct builder *builder_new(const struct object_template *base, const char *name);

/* The finished standard object with this place, built once for all the orgs of a process. It must not be
 * changed, and builder_free() leaves it alone. */
struct builder *builder_shared(size_t index, bool address_codes);

void builder_free(struct builder *builder);

/* Memory that lives as long as the object. builder_keep() takes what g_malloc gave. */
const char *builder_text(struct builder *builder, const char *text);
void *builder_keep(struct builder *builder, void *block);

/* Where `options` gives a formula or roll-up under `key`, and how strictly that is taken. */
struct origin builder_origin(struct builder *builder, const struct node *options, const char *key);

/* The written field of that name, or NULL; valid until the next builder_add(). */
struct field *builder_find(struct builder *builder, const char *name);
struct field *builder_add(struct builder *builder, const struct field *field);

/* Fills in the rest of `object`. */
void builder_finish(struct builder *builder, bool address_codes);

/* Whether two finished objects say the same. */
bool object_equal(const struct object *a, const struct object *b);

/* A table whose keys are borrowed names, compared without case. */
GHashTable *name_table_new(void);

/* Whether `name` has `suffix`, in any case. */
bool name_has_suffix(const char *name, const char *suffix);

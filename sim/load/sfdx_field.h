/* Turns the metadata of one custom field into the words of an org file. Private to sim/load. */
#pragma once

#include "base/node.h"

struct sfdx {
    struct journal *journal;
    GHashTable *objects;    /* the names of those that the org will have */
    GHashTable *value_sets; /* a global value set's name -> its file, as metadata_xml_load() reads it */
};

/* `name` is OBJECT.FIELD, for warnings. Returns a new mapping, or NULL if the field has to be left out. */
struct node *sfdx_read_field(const struct sfdx *sfdx, const char *name, const struct node *xml);

/* Copies the child `from` of an element, if it has one, to the key `to`. */
void sfdx_copy(struct node *map, const char *to, const struct node *xml, const char *from);

/* A project folder being turned into the words of an org file. Private to sim/load. */
#pragma once

#include "sim/load/metadata_xml.h"

struct sfdx {
    struct journal *journal;
    GHashTable *objects;     /* the names of those that the org will have */
    GHashTable *value_sets;  /* a global value set's name -> its file, as metadata_xml_load() reads it */
    struct node *definition; /* what has been read so far */
    GTree *passed_over;      /* a kind of metadata -> an array of names */
};

/* A file, or an element of an older `.object` file. */
struct sfdx_item {
    const char *object; /* for a part of an object, such as a field or a validation rule; otherwise NULL */
    const char *name;
    const struct node *xml;
};

GTree *sfdx_passed_over_new(void);

/* Notes something that is not simulated. `kind` must outlive the project, and `object` may be NULL. */
void sfdx_pass_over(struct sfdx *sfdx, const char *kind, const char *object, const char *name);

/* The mapping under `key`, which is made if need be. */
struct node *sfdx_map(struct node *map, const char *key, const struct node *at);

/* The entry of an object or platform event. */
struct node *sfdx_object(const struct sfdx *sfdx, const char *name, const struct node *at);

void sfdx_put(struct node *map, const char *key, const char *text, const struct node *at);

/* Copies the child `from` of an element, if it has one, to the key `to`. */
void sfdx_copy(struct node *map, const char *to, const struct node *xml, const char *from);

/* The type of a custom field that has been read, or of a standard one; NULL if there is neither. */
const char *sfdx_field_type(const struct sfdx *sfdx, const char *object, const char *name);

/* Each reads one kind of metadata. A roll-up is read twice, since its filter needs the types of all fields.
 */
void sfdx_add_field(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_roll_up(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_validation_rule(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_record_type(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_labels(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_metadata_record(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_channel(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_channel_member(struct sfdx *sfdx, const struct sfdx_item *item);
void sfdx_add_managed_subscription(struct sfdx *sfdx, const struct sfdx_item *item);

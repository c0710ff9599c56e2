/* The BPMN diagram of an iFlow, as elements with their properties. Externalised `{{parameters}}` are filled
 * in. */
#pragma once

#include "base/node.h"
#include "sender/iflow/archive.h"

/* A process, step, event, gateway, participant, or a flow between two of those. */
struct element {
    const struct model *model;
    const struct element *parent;
    struct node *at; /* its place */
    char *tag, *id, *name;
    json_t *written; /* its properties and attributes, with the parameters still in them */
    json_t *values;  /* the same, filled in */
    GPtrArray *out;  /* the sequence flows that leave it */
    const struct element *source, *target; /* of a sequence or message flow, or NULL */
};

struct model {
    const struct artifact *artifact;
    json_t *parameters;
    GPtrArray *elements; /* in the order written */
    GHashTable *by_id;
};

/* `overrides` is a mapping of parameters, or NULL. Borrows `artifact`. */
struct model *model_read(const struct artifact *artifact, const struct node *overrides, GError **error);
void model_free(struct model *model);

/* A property, or "". An attribute is there under "@NAME", a condition under "@condition", and the kind of an
 * event, such as "error", under "@event". */
const char *element_get(const struct element *element, const char *key);
bool element_is(const struct element *element, const char *tag);
bool element_says(const struct element *element, const char *key, const char *value); /* ignoring case */

/* A checkbox, which is written as true or 1. */
bool element_flag(const struct element *element, const char *key, bool fallback);

/* A positive whole number. */
int element_number(const struct element *element, const char *key, int fallback);

/* A property that is a table, as a new list of rows. A cell is under its ID, or else its index. NULL if it is
 * not well-formed. */
json_t *element_table(const struct element *element, const char *key);

/* The first message flow from a step to its receiver, or from a sender to a start event; or NULL. */
const struct element *element_channel(const struct element *element);

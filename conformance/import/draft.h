/* The scenario that an import is writing, for the importer's own files only. */
#pragma once

#include "conformance/import/fields.h"
#include "conformance/import/import.h"

/* The name of whatever the messages do not name. */
#define UNNAMED "Imported"

struct draft {
    const struct import_options *options;
    const struct node *base; /* the definition of the org that it extends */
    const struct org *base_org;
    const struct meta *meta;
    struct mask *mask; /* or NULL */
    struct field_book *book;
    struct remarks *remarks;
    json_t *org, *steps;
    json_t *channels; /* the sender's, by the channel in their messages */
    json_t *seen;     /* a set of objects, events and rows */
    json_t *left_out; /* a set of the fields that cannot be reproduced */
    int64_t first_ms, now_ms;
    unsigned events, row_messages;
    unsigned made_up; /* values for required fields that were not captured */
};

/* The member under `key`, which `empty` becomes if there is none. Takes `empty`. */
json_t *draft_member(json_t *object, const char *key, json_t *empty);

/* The same for a member that is an object. */
json_t *draft_section(json_t *object, const char *key);

/* Whether this is the first time that it is asked about `key`, which it takes. */
bool draft_is_new(struct draft *draft, char *key);

/* Takes `settings`. A channel that is there already gains those that it lacks. */
void draft_add_channel(struct draft *draft, const char *key, json_t *settings, bool xml);

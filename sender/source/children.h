/* The rest of the child lists in one page of a query's result. The org cuts a long list short and gives it a
 * nextRecordsUrl of its own, and what that brings may be cut short again, or hold lists that are. */
#pragma once

#include "base/span.h"

enum {
    CHILDREN_MAX_BYTES = 256 << 20, /* for one page */
    CHILDREN_MAX_DEPTH = 5,         /* as in SOQL */
};

/* It starts zeroed. */
struct children {
    GHashTable *parts; /* by URL, or NULL while no list has been cut short */
    GQueue missing;    /* the parts that have not been read */
    size_t bytes;
};

/* Notes the lists in `records` that are cut short. Returns NULL, or why they cannot be followed. */
const char *children_find(struct children *children, struct span records);

/* The URL to read next, or NULL once every list is whole. Borrowed. */
const char *children_missing(const struct children *children);

/* Copies the reply to children_missing(), which may be any bytes. Returns NULL, or what is wrong with it. */
const char *children_add(struct children *children, const char *body, size_t size);

/* Writes a record with its lists whole, and without `attributes` at any level. No part may be missing. */
void children_write_record(const struct children *children, GString *out, struct span record);

void children_clear(struct children *children);

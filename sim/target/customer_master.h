/* A customer master that keeps state. It applies the items of `{"items":[...]}` by `reference`: a field that
 * is given is set, an explicit null clears it, and the rest stay. An item whose `sourceVersion` is not above
 * the last one applied to that customer is ignored, so repeats and latecomers change nothing. */
#pragma once

#include "base/jw.h"

struct customer_master;

/* A `sourceVersion`, "COMMIT:SEQUENCE". */
struct source_version {
    uint64_t commit, sequence;
};

struct customer {
    char *reference;
    struct source_version version;
    bool deleted; /* a deleted customer is remembered, so that a stale item cannot bring it back */
    json_t *fields;
};

struct customer_master *customer_master_new(void);
void customer_master_free(struct customer_master *master);

/* Passes over a body or an item of any other shape. */
void customer_master_apply(struct customer_master *master, const char *body, size_t length);

/* Whether the body is meant for the customer master, and has too many values to be read. */
bool customer_master_refuses(const char *body, size_t length);

/* Both are borrowed until the next change. The array holds `struct customer *` in order of arrival. */
const struct customer *customer_master_find(const struct customer_master *master, const char *reference);
const GPtrArray *customer_master_all(const struct customer_master *master);

/* Appends `{"customers":[{reference, sourceVersion, fields}]}`, without the deleted ones. */
void customer_master_write(const struct customer_master *master, GString *out);

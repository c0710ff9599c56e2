/* File formats as tables. One shape gives validation, the JSON Schema and the reference page. */
#pragma once

#include "base/node.h"

enum shape_kind {
    SHAPE_ANY,
    SHAPE_TEXT,    /* any scalar */
    SHAPE_INTEGER, /* from `min` to `max`; a `max` of 0 is no bound */
    SHAPE_NUMBER,
    SHAPE_BOOLEAN,
    SHAPE_DURATION, /* 250ms, 5m, 1h30m, 4d; at most `max` ms, unless that is 0 */
    SHAPE_INSTANT,  /* 2026-01-05T10:00:00Z */
    SHAPE_WORD,     /* one of `words` */
    SHAPE_LIST,     /* of `item` */
    SHAPE_MAP,      /* any keys, with values of `item` */
    SHAPE_RECORD,   /* the `keys`, and those of the records in `parts` */
    SHAPE_ONE_OF,   /* exactly one of `keys`, beside any keys of the records in `parts` */
    SHAPE_EITHER,   /* one of `parts` */
};

/* A null value counts as a missing key, and as an empty list, map or record. */
struct shape_key {
    const char *name; /* NULL ends a table */
    const struct shape *shape;
    const char *doc; /* a sentence for the reference, with the default if there is one */
    bool required;
};

struct shape {
    enum shape_kind kind;
    const char *name; /* a named record gets its own section and definition; one that recurs needs a name */
    const char *const *words; /* ends with NULL */
    const struct shape_key *keys;
    size_t stride; /* set when `keys` is the first column of a wider table: the size of a row */
    const struct shape *const *parts; /* ends with NULL */
    const struct shape *item;
    int64_t min, max;
};

extern const struct shape shape_any, shape_text, shape_integer, shape_number, shape_boolean, shape_duration,
    shape_instant;
extern const struct shape shape_count;     /* an integer from 0 */
extern const struct shape shape_positive;  /* an integer from 1 */
extern const struct shape shape_text_list; /* a list of text */
extern const struct shape shape_any_map;   /* a mapping to anything */
extern const struct shape shape_empty;     /* {} */

/* Unnamed shapes, for use inside tables at file scope. */
#define SHAPE_WORDS(...)                                                                                     \
    (&(const struct shape){SHAPE_WORD, .words = (const char *const[]){__VA_ARGS__, NULL}})
#define SHAPE_RANGE(low, high) (&(const struct shape){SHAPE_INTEGER, .min = (low), .max = (high)})
#define SHAPE_LIST_OF(of) (&(const struct shape){SHAPE_LIST, .item = (of)})
#define SHAPE_MAP_OF(of) (&(const struct shape){SHAPE_MAP, .item = (of)})
#define SHAPE_KEYS(...) ((const struct shape_key[]){__VA_ARGS__, {0}})
#define SHAPE_PARTS(...) ((const struct shape *const[]){__VA_ARGS__, NULL})
#define SHAPE_RECORD_OF(...) (&(const struct shape){SHAPE_RECORD, .keys = SHAPE_KEYS(__VA_ARGS__)})
#define SHAPE_EITHER_OF(...) (&(const struct shape){SHAPE_EITHER, .parts = SHAPE_PARTS(__VA_ARGS__)})

/* Fails with the place of the first mistake and, for a name, the nearest valid one. */
bool shape_check(const struct shape *shape, const struct node *node, GError **error);

/* The row of `shape->keys` with this name, or NULL. With a `stride`, cast it to the wider row. */
const struct shape_key *shape_find(const struct shape *shape, const char *name);

/* The row that a checked SHAPE_ONE_OF node chose. */
const struct shape_key *shape_chosen(const struct shape *shape, const struct node *node);

/* Every key of a record, those of its parts included, as borrowed `const struct shape_key *`. */
GPtrArray *shape_all_keys(const struct shape *shape);

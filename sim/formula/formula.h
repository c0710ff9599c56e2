/* Salesforce's formula language, for formula fields, validation rules, defaults and the filters of roll-ups.
 *
 * A formula is checked against the metadata once, and the formula fields that it names become part of it. It
 * has no loops, so the limits on its size and on its texts bound every evaluation. */
#pragma once

#include "sim/meta/meta.h"

struct formula;

enum {
    FORMULA_MAX_BYTES = 20000,
    FORMULA_MAX_DEPTH = 200,
    FORMULA_MAX_TERMS = 10000,         /* with the formula fields that it names */
    FORMULA_MAX_WHOLE_BYTES = 1 << 19, /* likewise */
    FORMULA_MAX_TEXT_BYTES = 1 << 22   /* of all the texts that one evaluation makes */
};

#define FORMULA_ERROR formula_error_quark()
GQuark formula_error_quark(void);

enum formula_error {
    FORMULA_INVALID,     /* Salesforce would refuse it too, unless its org has a name that this one lacks */
    FORMULA_UNSUPPORTED, /* it uses a function or global variable that is not simulated */
};

struct formula_source {
    const struct meta *meta;
    const struct node *labels; /* the org key */
    const struct object *object;
    const char *text;
    enum field_type result;
    bool blanks_as_zero;
    bool in_save; /* it runs only while a record is saved, so it may ask what has changed */
};

/* The result borrows from the metadata's objects, and from nothing else. */
struct formula *formula_compile(const struct formula_source *source, GError **error);
void formula_free(struct formula *formula);

typedef struct formula Formula;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)

/* Whether its value depends on nothing but the fields of its own record. */
bool formula_is_local(const struct formula *formula);

/* A field of some record. */
struct formula_read {
    enum {
        FORMULA_OWN,      /* the formula's record */
        FORMULA_PRIOR,    /* that record before this save */
        FORMULA_BY_ID,    /* the record whose ID is `key` */
        FORMULA_METADATA, /* the custom metadata record whose developer name is `key` */
        FORMULA_SETTING,  /* the nearest level of a hierarchy setting that has a value */
    } record;
    const char *key;
    const struct object *object;
    const struct field *field;
};

struct formula_host {
    /* Gives null for a missing record. A text need last only until the next call. */
    struct value (*read)(void *data, const struct formula_read *read);
    void *data;
    const char *user_id, *org_id;
    int64_t now_ms;
    bool is_new;
};

/* Sets `result` to null or a value for a field of the result type; a text is kept in `text`. Returns false,
 * with null, where Salesforce shows #Error!, as for a division by zero. */
bool formula_evaluate(const struct formula *formula, const struct formula_host *host, struct value *result,
                      GString *text);

/* Rounds half away from zero, as the decimal number that `number` stands for would be. */
double formula_round(double number, int scale);

/* Adds as decimals do: a difference of near neighbours keeps only the digits that they had. */
double formula_add(double a, double b);

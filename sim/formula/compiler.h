/* What the parser and the checker of formulas share. Private to sim/formula. A function that returns NULL has
 * set the error. */
#pragma once

#include "sim/formula/term.h"

struct compiler {
    const struct formula_source *source;
    struct formula *formula;
    int term_count;
    size_t bytes_read;
    int nesting; /* of the parser's calls */
    GError **error;
};

/* The text being read: the formula's own, or that of a formula field which it names. */
struct formula_scope {
    struct compiler *compiler;
    const struct formula_scope *outer;
    const struct field *field;   /* whose formula this is; NULL for the outermost */
    const struct object *object; /* that its names start from */
    struct formula_read record;  /* which record of that object; with FORMULA_BY_ID, */
    const struct term *id;       /* this gives the ID */
    bool blanks_as_zero;
};

void *compiler_fail(struct compiler *compiler, enum formula_error code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Takes `block`, which lives as long as the formula. */
void *compiler_keep(struct compiler *compiler, void *block);

const struct term *compiler_constant(struct compiler *compiler, enum term_type type, struct datum constant);

/* A function or operator, by its name in any case. `args` is copied. */
const struct term *compiler_call(struct compiler *compiler, const char *name, const struct term *const *args,
                                 size_t count);

/* A path such as `Account.Owner.Name` or `$User.Id`. */
const struct term *compiler_name(const struct formula_scope *scope, const char *path);

const struct term *formula_parse(const struct formula_scope *scope, const char *text);

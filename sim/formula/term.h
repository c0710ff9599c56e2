/* A compiled formula: a tree of terms, each of a known type. Private to sim/formula. */
#pragma once

#include "sim/formula/formula.h"

/* The letters are those of a function's signature. */
enum term_type {
    TYPE_NULL = '0', /* of the word NULL, which fits every type */
    TYPE_BOOLEAN = 'b',
    TYPE_NUMBER = 'n',
    TYPE_TEXT = 't',
    TYPE_DATE = 'd',
    TYPE_DATE_TIME = 'D',
    TYPE_TIME = 'T',
};

/* What a term gives. A null has the empty text and the number 0. */
struct datum {
    bool is_null;
    double number;    /* also a boolean's 0 or 1, and the milliseconds of a date or time */
    const char *text; /* NULL unless it is text or null */
};

#define NULL_DATUM ((struct datum){.is_null = true, .text = ""})
#define NUMBER_DATUM(n) ((struct datum){.number = (double)(n)})
#define TEXT_DATUM(t) ((struct datum){.text = (t)})

struct term {
    enum term_type type;
    int depth;
    const struct function *function; /* NULL for a field or a constant */
    const struct term **args;
    size_t arg_count;
    struct datum constant;

    struct formula_read read; /* a field's; FORMULA_BY_ID takes its key from the one argument */
    bool blank_as_zero;
};

struct formula {
    const struct term *root;
    enum field_type result;
    bool is_local;
    GPtrArray *blocks;
};

struct evaluation {
    const struct formula_host *host;
    GPtrArray *texts; /* or NULL, until the first is made */
    size_t text_bytes;
    bool prior; /* inside PRIORVALUE */
    bool failed;
};

struct function_call {
    struct evaluation *evaluation;
    const struct term *term;
    const struct datum *args; /* unless the function is lazy */
};

enum function_flag {
    FUNCTION_LAZY = 1 << 0, /* it evaluates its own arguments; otherwise a null that is no text gives null */
    FUNCTION_IN_SAVE = 1 << 1, /* see `in_save` */
    FUNCTION_READS_CLOCK = 1 << 2,
};

/* A function or operator. A name may have several rows, and the first whose signature fits is taken. */
struct function {
    const char *name;
    /* A letter for each argument, then `>` and the result's. Every `a` stands for one and the same type, what
     * follows `?` is optional, and `+` repeats the letter before it. CASE has no signature. */
    const char *signature;
    struct datum (*run)(const struct function_call *call);
    unsigned flags;
    double (*math)(double number); /* for those that only apply one */
};

/* Each ends with a row of zeros. */
extern const struct function logic_functions[], number_functions[], text_functions[], date_functions[];

struct datum term_evaluate(struct evaluation *evaluation, const struct term *term);

/* Fails the evaluation, and gives null. */
struct datum evaluation_fail(struct evaluation *evaluation);

/* Whether texts of so many more bytes may be made. If not, the evaluation has failed. */
bool evaluation_has_room(struct evaluation *evaluation, double bytes);

/* Takes `text`, which lives until the evaluation ends. */
struct datum evaluation_keep(struct evaluation *evaluation, char *text);

/* Drops the error of binary fractions, so that 0.1 + 0.2 is 0.3 as it is in Salesforce's decimals. */
double number_tidy(double number);

static inline bool datum_is_blank(struct datum datum)
{
    return datum.is_null || (datum.text && !*datum.text);
}

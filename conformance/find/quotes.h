/* Recognises the errors that a text quotes, by their codes or their wordings. */
#pragma once

#include "conformance/find/index.h"

#define QUOTES_GRPC_STATUSES                                                                                 \
    "INVALID_ARGUMENT|PERMISSION_DENIED|DEADLINE_EXCEEDED|FAILED_PRECONDITION|ALREADY_EXISTS|RESOURCE_"      \
    "EXHAUSTED|RST_STREAM"

struct quote {
    int64_t error; /* its entry */
    bool by_code, by_text;
    bool is_general; /* its usual text is too short to say what went wrong, so its code has many causes */
};

enum quotes_reach {
    QUOTES_WHOLE,
    QUOTES_ALSO_SCRAPS, /* a piece of an error's text, or a short text without its code, counts too */
};

/* An entry's `wordings`, from its usual text, which may be NULL, and other texts, one to a line. The caller
 * frees it. */
char *quotes_prepare(const char *usual, const char *others);

/* A new array of `struct quote`. */
GArray *quotes_find(sqlite3 *index, const char *text, enum quotes_reach reach);

/* The first thing in `text` that has the form of an error code, or NULL. The caller frees it. */
char *quotes_any_code(const char *text);

/* Cuts SOQL into tokens, one at a time. */
#pragma once

#include "sim/soql/parser.h"

enum soql_token_type {
    SOQL_TOKEN_END,
    SOQL_TOKEN_WORD,     /* a keyword, a name or a dotted path */
    SOQL_TOKEN_STRING,   /* with its quotes and escapes */
    SOQL_TOKEN_UNCLOSED, /* a string that runs to the end */
    SOQL_TOKEN_NUMERAL,  /* whatever starts like a number: dates and times too */
    SOQL_TOKEN_SYMBOL,
};

struct soql_token {
    enum soql_token_type type;
    const char *start;
    size_t length;
};

/* The first token at or after `text`, which is valid UTF-8. */
struct soql_token soql_scan(const char *text);

/* Whether the token is that symbol, or that upper-case keyword in any letter case. */
bool soql_token_is(struct soql_token token, const char *spelling);

/* Reads a numeral as a number, date, time or dateTime. False if it is none. */
bool soql_read_numeral(struct soql_token token, struct soql_literal *literal);

/* Writes the value of a string into `out`, which has room for the token. A `pattern` keeps the backslashes
 * that LIKE needs. Returns NULL, or where a bad escape starts. */
const char *soql_read_string(struct soql_token token, bool pattern, char *out);

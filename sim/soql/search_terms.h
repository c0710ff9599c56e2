/* What stands between the braces of a search: words, phrases, wildcards, AND, OR, AND NOT and parentheses. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Goes between the fields of a record's text. It is a word that nobody writes, so no phrase spans it. */
#define SEARCH_FIELD_BREAK " \u01C2 "

/* Fails with INVALID_SEARCH or MALFORMED_SEARCH. */
bool search_terms_check(const char *expression, GError **error);

/* For an expression that has passed the check. Words are runs of letters and digits, without case. */
bool search_terms_match(const char *text, const char *expression);

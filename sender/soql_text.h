/* Writing SOQL into a request. The caller frees each result. */
#pragma once

/* `text` as a SOQL string, quotes included. */
char *soql_text_quote(const char *text);

/* The REST path that sends `soql` to `resource`, such as "query" or "tooling/query", at this API version. */
char *soql_text_path(const char *version, const char *resource, const char *soql);

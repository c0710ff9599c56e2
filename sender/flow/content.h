/* What a message holds at one moment: a body, its media type, and headers.
 *
 * The parts are shared and never changed in place, so a copy is cheap and stays as it was. JSON is parsed on
 * first use. */
#pragma once

#include "base/jw.h"

#include <sqlite3.h>

struct content {
    GBytes *body;
    GRefString *type;
    GRefString *headers_text; /* a JSON object; NULL once a header has been set, until it is needed again */
    json_t *headers;          /* NULL until needed */
    json_t *parsed_body;      /* NULL until needed */
};

/* `headers` is name, value, ..., NULL; or NULL. */
void content_init(struct content *content, const char *type, const char *body, size_t size,
                  const char *const *headers);
void content_copy(struct content *to, const struct content *from);
void content_clear(struct content *content);

/* Takes `body`. */
void content_set_body(struct content *content, const char *type, GBytes *body);

/* Takes `value`; NULL removes the header. */
void content_set_header(struct content *content, const char *name, json_t *value);

/* A new object: `values`, which may be NULL, with each of `changes` set. A null removes its name, in which
 * `*` stands for any text. */
json_t *content_changed_names(json_t *values, json_t *changes, bool ignores_case);

/* Whether a name fits a pattern with `*`, ignoring case. */
bool content_name_fits(const char *pattern, const char *name);

/* Changes the headers so, whatever the case of their names. Passes over anything but an object. */
void content_set_headers(struct content *content, json_t *changes);

/* Changes the parts that are not NULL. A body that is text is taken as it is, and any other as JSON. */
void content_change(struct content *content, const char *type, const json_t *body, json_t *headers);

/* All are borrowed until the content changes. */
const char *content_bytes(const struct content *content, size_t *size);
const char *content_headers_text(struct content *content);
json_t *content_headers(struct content *content);
const json_t *content_header(struct content *content, const char *name); /* in any case; or NULL */

/* A JSON object or array as such, and any other body as text. NULL for JSON with too many values. */
json_t *content_value(struct content *content);

/* Whether a header's name, such as Authorization or X-Api-Key, says that its value is a secret. */
bool content_is_secret(const char *name);

/* The headers with `***` for each secret, as a new reference. */
json_t *content_masked_headers(struct content *content);

/* Adds `headers`, masked, and `body` to a journal entry. A long body is cut, and marked `truncated`. */
void content_journal(struct content *content, GString *out);
void content_journal_body(const char *body, size_t size, GString *out);

/* To and from three adjacent columns: type, headers, body. What is bound is borrowed until the next change.
 */
void content_bind(struct content *content, sqlite3_stmt *statement, int first);
void content_of_row(struct content *content, sqlite3_stmt *statement, int first);

/* The journal store: numbered entries, each one line of JSON that begins
 *   {"seq":N,"at":CALENDAR,"ms":TIMER_TIME,"kind":KIND
 * Writing only appends bytes; readers pay for parsing. Numbers start at 1 and are never reused. */
#pragma once

#include "base/jw.h"
#include "base/loop.h"
#include "base/span.h"

struct journal;

/* Borrows `loop`, for its clocks. Past `max_bytes` the oldest entries go; 0 keeps everything. */
struct journal *journal_new(struct loop *loop, size_t max_bytes);
void journal_free(struct journal *journal);

/* Opens an entry; `kind` is a literal. Add its fields with jw_put_*, then call journal_end before anything
 * else is journalled. */
GString *journal_begin(struct journal *journal, const char *kind);
void journal_end(struct journal *journal);

/* How to make an entry's last fields from a few bytes, and a context that is reference-counted. */
struct journal_tail {
    void (*write)(GString *entry, const void *context, const void *bytes, size_t size);
    void *(*ref)(const void *context);
    GDestroyNotify unref;
};

/* Ends the entry with such fields. A journal with a limit forgets most entries unread, so it keeps the bytes,
 * which count towards the limit, and writes the fields when they are read. `tail` is static. */
void journal_end_with(struct journal *journal, const struct journal_tail *tail, const void *context,
                      const void *bytes, size_t size);

/* Calls `listener` with each entry as it ends. The line has no newline, and `listener` must not journal. */
typedef void journal_listener(const char *kind, const char *line, size_t length, void *data);
void journal_listen(struct journal *journal, journal_listener *listener, void *data);

int64_t journal_first(const struct journal *journal); /* the oldest number still held */
int64_t journal_last(const struct journal *journal);  /* 0 before the first entry */

/* An entry's line without its newline or a NUL; NULL if it is not held. Borrowed until the next entry, or the
 * next line that is asked for. */
const char *journal_line(const struct journal *journal, int64_t seq, size_t *length);

/* The `kind` that the entry was opened with, without parsing it; NULL if it is not held. */
const char *journal_kind(const struct journal *journal, int64_t seq);

/* Whether an entry of that kind is held that comes after the entry `after`, which may be 0. */
bool journal_has(const struct journal *journal, const char *kind, int64_t after);

/* The line of an entry, for a reader that wants a field or two; empty if it is not held. */
struct span journal_span(const struct journal *journal, int64_t seq);

/* An entry as a new reference; NULL if it is not held. */
json_t *journal_parse(const struct journal *journal, int64_t seq);

/* Appends every line held, each with its newline. */
void journal_dump(const struct journal *journal, GString *out);

/* Forgets every entry. Numbering goes on. */
void journal_clear(struct journal *journal);

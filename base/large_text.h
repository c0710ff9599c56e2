/* Texts of any size in bounded memory. A text is written once, and from a few megabytes on it goes to a
 * temporary file, which is then mapped so that readers see plain bytes. Pages that have been read count as
 * the process's memory until they are given back, so whoever walks a text that may be large says how far it
 * got. */
#pragma once

#include "base/spool.h"

/* A text being written: append to `end`, and call large_text_spill() now and then. */
struct large_text {
    GString *end; /* what is not on disk yet */
    struct spool spool;
    GError *error; /* the first; the rest of the text is then thrown away */
};

enum {
    LARGE_TEXT_BYTES = 4 << 20,
    LARGE_TEXT_WRITE_BYTES = 64 << 10, /* small enough to stay in the processor's cache */
};

void large_text_clear(struct large_text *text);
void large_text_write_end(struct large_text *text);

static inline void large_text_spill(struct large_text *text)
{
    if (text->end->len >= (text->spool.is_open ? LARGE_TEXT_WRITE_BYTES : LARGE_TEXT_BYTES))
        large_text_write_end(text);
}

static inline bool large_text_has_spilled(const struct large_text *text)
{
    return text->spool.is_open || text->error;
}

/* Clears `text`, and returns its bytes, which a NUL follows; or NULL if the temporary file failed. */
GBytes *large_text_finish(struct large_text *text, GError **error);

/* As g_bytes_new(), but bytes that lie in a mapped text are shared and not copied. */
GBytes *large_text_keep(const char *bytes, size_t size);

/* Says that a reader of any text has moved on from `from` to `to`. */
void large_text_passed(const char *from, const char *to);

/* Calls `take` for each piece of any text in turn. */
typedef void large_text_piece_fn(const char *piece, size_t size, void *data);
void large_text_each_piece(const char *text, size_t size, large_text_piece_fn *take, void *data);

/* Splits CSV text into rows, as RFC 4180 has it, with any delimiter and any line ending. */
#pragma once

#include "base/node.h"

enum { CSV_MAX_COLUMNS = 2000 };

struct csv {
    const char *next, *line_start;
    char delimiter;
    bool is_strict; /* for a machine's CSV: cells are kept as they are, and a stray quote is an error */
    const char *file;
    unsigned line;
    GArray *cells;     /* the row just read, as scalar `struct node`s; valid until the next */
    GString *unquoted; /* their texts */
};

/* Borrows `text`, which is valid UTF-8. */
void csv_init(struct csv *csv, const char *file, const char *text, char delimiter);
void csv_clear(struct csv *csv);

typedef struct csv Csv;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Csv, csv_clear)

/* Reads the next row that has any text, with each cell trimmed unless `is_strict`. At the end the row has no
 * cells. */
bool csv_next(struct csv *csv, GError **error);

static inline struct node *csv_cell(const struct csv *csv, guint index)
{
    return &g_array_index(csv->cells, struct node, index);
}

/* Where the row that starts at `text` ends, after its line feed; or `end`. It checks nothing. */
const char *csv_row_end(const char *text, const char *end);

/* Appends a cell, always in quotes. */
void csv_append_quoted(GString *out, const char *text);

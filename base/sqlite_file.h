/* Opens a SQLite file that belongs to this program. A file carries the `application_id` of its kind, and its
 * `user_version` is its format. Any other file is refused, and none of its bytes change. */
#pragma once

#include <glib.h>
#include <sqlite3.h>

struct sqlite_file_kind {
    const char *name; /* completes "this is not ...", as in "an org's database" */
    int application_id;
    int format;          /* the newest one that this program reads */
    const char *pragmas; /* run before the first read, so they must not write; may be NULL */
    /* Files of format 1 may lack the `application_id`. This query gives 1 for such a file of this kind. */
    const char *is_unmarked_format_1;
};

/* `flags` are those of sqlite3_open_v2(). A file that is opened for writing is marked as being of `kind`; the
 * caller sets its `user_version`. Sets `format`, which is 0 for a new file. Returns NULL with FAIL_INPUT for
 * a file of another kind or a later format, and with FAIL_HARNESS for one that is locked or unreadable. */
sqlite3 *sqlite_file_open(const char *path, const struct sqlite_file_kind *kind, int flags, int *format,
                          GError **error);

/* Borrowed until the next step; NULL for SQL's NULL. */
static inline const char *sqlite_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

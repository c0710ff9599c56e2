/* Holds the rows of a cursor as the JSON of the REST API. A result is a copy: no later write changes
 * it. */
#pragma once

#include "sim/soql/cursor.h"

#define SOQL_MAX_RESULT_BYTES ((size_t)1 << 30)

struct soql_row {
    uint32_t end;   /* in `json` */
    uint32_t count; /* of the records in it: itself and its children */
};

struct soql_result {
    int64_t total_size; /* the number of rows, or the answer to COUNT() */
    GString *json;      /* the records, each with a comma before it */
    GArray *rows;       /* of struct soql_row */
};

struct soql_result *soql_result_new(void);
void soql_result_free(struct soql_result *result);

/* How a child list that is too long for one reply is cut. */
struct child_paging {
    size_t most_rows;
    /* Takes the whole list, and returns the URL of the rest. Both last until it is called again. */
    const char *(*keep)(struct soql_result *children, const struct child_paging *paging);
    void *data;
};

/* Reads and closes the cursor. Replaces what `result` held, keeping its memory. `paging` may be NULL. */
bool soql_result_fill(struct soql_result *result, struct soql_cursor *cursor, const struct soql_plan *plan,
                      const struct child_paging *paging, GError **error);

/* Appends the rows from `first` up to `end`, as elements of the JSON array that is open. */
void soql_write_rows(GString *out, const struct soql_result *result, size_t first, size_t end);

/* The same as a whole page. `next_url` may be NULL. */
void soql_write_page(GString *out, const struct soql_result *result, size_t first, size_t end,
                     const char *next_url);

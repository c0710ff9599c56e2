/* Reads the records of a batch, in whichever format its job has. */
#pragma once

#include "base/csv.h"
#include "sim/api/bulk/job.h"

struct rows {
    const struct job *job;
    struct api_request caller; /* has only the org, the user and the version */
    const struct object *object;
    size_t count, taken;
    json_t *list;    /* JSON, or XML turned into it */
    struct csv csv;  /* holds the cells of the row last taken */
    GArray *columns; /* NULL unless it is CSV */
};

/* Checks the whole batch, which is borrowed. Start from zeros, and clear `rows` even after a failure. */
bool rows_open(struct rows *rows, const struct job *job, const GString *request, GError **error);
void rows_clear(struct rows *rows);

typedef struct rows Rows;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rows, rows_clear)

/* The next of `count` records, which the caller frees; or NULL with the error of that record alone. */
struct record *rows_take(struct rows *rows, GError **error);

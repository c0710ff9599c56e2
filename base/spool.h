/* Keeps texts on disk instead of in memory: in one file, which is opened on first use. */
#pragma once

#include "base/fail.h"

#include <stdint.h>

/* Start from zeros. */
struct spool {
    char
        *path; /* owned: the file, which outlasts the process; or NULL for a temporary one that has no name */
    bool is_open;
    int fd;
    int64_t end;
};

/* Where one text lies. Zeros are an empty text. */
struct spool_piece {
    int64_t offset;
    size_t length;
};

void spool_close(struct spool *spool);

bool spool_write(struct spool *spool, const GString *text, struct spool_piece *piece, GError **error);

/* Appends the text to `out`. */
bool spool_read(struct spool *spool, struct spool_piece piece, GString *out, GError **error);

/* Gives the room back to the file system. */
void spool_release(struct spool *spool, struct spool_piece piece);

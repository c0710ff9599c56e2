/* The files of an export, in memory. Nothing is unpacked to disk, so a name in a zip can reach no other file.
 */
#pragma once

#include "base/fail.h"

enum { ARCHIVE_MAX_BYTES = 256 << 20, ARCHIVE_MAX_ENTRIES = 20000 };

/* One iFlow or script collection. */
struct artifact {
    char *label;       /* where it is, for messages */
    char *id, *name;   /* from its manifest */
    GHashTable *files; /* of GBytes, by path from its root; only the kinds that we read */
    const char *model; /* the path of its .iflw file, or NULL */
};

GPtrArray *artifact_list_new(void);

/* Adds the artifacts of a zip or a folder: one, or those of an exported package. */
bool archive_read(const char *path, GPtrArray *artifacts, GError **error);

/* A file as valid UTF-8 without a byte-order mark, which the caller frees; or NULL. */
char *artifact_text(const struct artifact *artifact, const char *path);

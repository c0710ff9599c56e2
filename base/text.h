/* Users' text files, and the files that come with the program. */
#pragma once

#include "base/fail.h"

#include <stdio.h>

/* The file as UTF-8 without a byte-order mark, ending in NUL; the caller frees it. `length` may be NULL.
 * A file that is unreadable, over `max_bytes` or not UTF-8 gives NULL and a FAIL_INPUT error. */
char *text_load(const char *path, size_t max_bytes, size_t *length, GError **error);

/* The same for a file in an encoding that iconv knows, such as "windows-1252"; NULL is UTF-8. */
char *text_load_encoded(const char *path, const char *encoding, size_t max_bytes, size_t *length,
                        GError **error);

/* The same for a stream that is open, which `name` stands for in messages. */
char *text_read(FILE *file, const char *name, size_t max_bytes, size_t *length, GError **error);

/* Refuses text that is over `max_bytes` or not UTF-8, naming the line and column in the file `name`. */
bool text_check(const char *name, const char *text, size_t length, size_t max_bytes, GError **error);

/* Replaces `path` in one step, making its folder first. FAIL_HARNESS on failure. */
bool text_save(const char *path, const char *text, size_t length, GError **error);

/* Where a bundled file or folder such as "fixtures/orgs" is, from any working folder. The caller frees it. */
char *text_bundled_path(const char *relative);

/* The same for a file that the build writes. */
char *text_built_path(const char *name);

/* The sorted names, without ".yaml", of the YAML files in a bundled folder. Free with g_strfreev. */
char **text_bundled_names(const char *folder);

enum { TEXT_DIGEST_SIZE = 17 };

/* Writes 16 hexadecimal digits that tell these bytes from others, and returns `digest`. */
char *text_digest(const void *bytes, size_t size, char digest[TEXT_DIGEST_SIZE]);

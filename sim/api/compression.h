/* The gzip and deflate content codings. */
#pragma once

#include <glib.h>

/* Takes either coding. Returns NULL with a Salesforce error if the bytes are broken or stand for more than
 * `max_bytes`. */
GString *compression_inflate(const char *bytes, size_t length, size_t max_bytes, GError **error);

GString *compression_gzip(const GString *text);

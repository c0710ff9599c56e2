/* zlib, set for speed over size: the peer is nearly always on the same machine. */
#include "sim/api/compression.h"

#include "sim/errors.h"

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WRAPPER = 16, ANY_WRAPPER = 32, MEMORY_LEVEL = 6, PIECE_BYTES = 16384 };

GString *compression_inflate(const char *bytes, size_t length, size_t max_bytes, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    z_stream stream = {.next_in = (const Bytef *)bytes, .avail_in = (uInt)length};
    int status = inflateInit2(&stream, MAX_WBITS + ANY_WRAPPER);
    while (status == Z_OK && text->len <= max_bytes) {
        Bytef piece[PIECE_BYTES];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        g_string_append_len(text, (const char *)piece, (gssize)(sizeof piece - stream.avail_out));
    }
    inflateEnd(&stream);
    if (text->len > max_bytes)
        sf_refuse(error, SF_EXCEEDED_MAX_SIZE_REQUEST);
    else if (status != Z_STREAM_END)
        sf_fail(error, SF_JSON_PARSER_ERROR, "The request body is not in its Content-Encoding");
    else
        return g_steal_pointer(&text);
    return NULL;
}

GString *compression_gzip(const GString *text)
{
    z_stream stream = {.next_in = (const Bytef *)text->str, .avail_in = (uInt)text->len};
    deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                 Z_DEFAULT_STRATEGY);
    stream.avail_out = (uInt)deflateBound(&stream, text->len);
    GString *packed = g_string_sized_new(stream.avail_out);
    stream.next_out = (Bytef *)packed->str;
    deflate(&stream, Z_FINISH);
    g_string_set_size(packed, stream.total_out);
    deflateEnd(&stream);
    return packed;
}

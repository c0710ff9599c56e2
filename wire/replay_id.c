#include "wire/replay_id.h"

#include "wire/avro.h"

#include <string.h>

static const char base64_prefix[] = "base64:";

void replay_id_encode(int64_t position, uint8_t bytes[REPLAY_ID_LONG])
{
    int64_t big_endian = GINT64_TO_BE(position);
    memcpy(bytes, &big_endian, REPLAY_ID_SHORT);
    memset(bytes + REPLAY_ID_SHORT, 0, REPLAY_ID_LONG - REPLAY_ID_SHORT);
}

static bool is_well_formed(const uint8_t *bytes, size_t size)
{
    if (size < REPLAY_ID_LONG)
        return size == REPLAY_ID_SHORT;
    size_t tail = (size_t)bytes[REPLAY_ID_SHORT] << 8 | bytes[REPLAY_ID_SHORT + 1];
    return size == REPLAY_ID_LONG + tail;
}

bool replay_id_decode(const uint8_t *bytes, size_t size, int64_t *position)
{
    if (!is_well_formed(bytes, size))
        return false;
    int64_t big_endian;
    memcpy(&big_endian, bytes, REPLAY_ID_SHORT);
    *position = GINT64_FROM_BE(big_endian);
    return *position >= 0;
}

GBytes *replay_id_parse(const char *text)
{
    if (g_str_has_prefix(text, base64_prefix))
        return avro_bytes_from_base64(text + strlen(base64_prefix));

    guint64 position;
    if (!g_ascii_string_to_unsigned(text, 10, 0, INT64_MAX, &position, NULL))
        return NULL;
    uint8_t bytes[REPLAY_ID_LONG];
    replay_id_encode((int64_t)position, bytes);
    return g_bytes_new(bytes, sizeof bytes);
}

void replay_id_format(GString *out, const uint8_t *bytes, size_t size)
{
    g_autofree char *encoded = g_base64_encode(bytes, size);
    g_string_append(out, base64_prefix);
    g_string_append(out, encoded);
}

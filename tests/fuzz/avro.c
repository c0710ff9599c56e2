/* The input is a schema, a NUL, and a payload. Whatever decodes must come out as JSON. */
#include "wire/avro.h"
#include "base/jw.h"
#include "wire/event_json.h"
#include "wire/replay_id.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GBytes) replay_id = replay_id_parse(text);
    int64_t position;
    if (replay_id)
        replay_id_decode(g_bytes_get_data(replay_id, NULL), g_bytes_get_size(replay_id), &position);

    g_autoptr(EventSchema) schema = event_schema_parse(text, NULL);
    size_t start = MIN(strlen(text) + 1, size);
    for (enum event_json_style style = EVENT_JSON_ADAPTER; schema && style <= EVENT_JSON_COMETD; style++) {
        g_autoptr(GString) out = g_string_new(NULL);
        if (!event_json_write(out, schema, data + start, size - start, style, NULL))
            continue;
        g_autoptr(json_t) json = json_loadb(out->str, out->len, JSON_ALLOW_NUL, NULL);
        g_assert(json && avro_check(schema, data + start, size - start, NULL));
    }
    return 0;
}

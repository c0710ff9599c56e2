#include "sender/source/event.h"

#include "base/instant.h"
#include "base/jw.h"
#include "wire/replay_id.h"

enum { NS_PER_MS = 1000000 };

void event_write_replay(GString *out, const uint8_t *replay, size_t size)
{
    int64_t position;
    if (size <= REPLAY_ID_LONG && replay_id_decode(replay, size, &position))
        jw_append_integer(out, position);
    else
        replay_id_format(out, replay, size);
}

static struct span data_of(const struct received_event *event)
{
    return span_get((struct span){event->json->str, event->json->len}, "data");
}

static struct span change_header_of(const struct received_event *event)
{
    return span_get(span_get(data_of(event), "payload"), "ChangeEventHeader");
}

/* commitTimestamp has only whole seconds. Where commitNumber is epoch nanoseconds, it says when in that
 * second. */
static int64_t commit_stamp_ms(struct span header)
{
    int64_t commit_ms, number;
    if (!span_integer(span_get(header, "commitTimestamp"), &commit_ms) || commit_ms > INT64_MAX - SECONDS(1))
        return INT64_MAX;
    if (span_integer(span_get(header, "commitNumber"), &number) &&
        number / NS_PER_MS / 1000 == commit_ms / 1000)
        return number / NS_PER_MS;
    return commit_ms / 1000 * 1000 + 999;
}

int64_t event_stamp_ms(const struct received_event *event)
{
    struct span header = change_header_of(event), data = data_of(event);
    if (header.size)
        return commit_stamp_ms(header);
    struct span created = span_get(span_get(data, "event"), "createdDate");
    g_autofree char *text =
        span_text(created.size ? created : span_get(span_get(data, "payload"), "CreatedDate"));
    int64_t created_ms;
    return text && instant_parse(text, &created_ms) ? created_ms : INT64_MAX;
}

bool event_is_about(const struct received_event *event, char *const *entities)
{
    g_autofree char *entity = span_text(span_get(change_header_of(event), "entityName"));
    for (; entity && *entities; entities++)
        if (g_ascii_strcasecmp(entity, *entities) == 0)
            return true;
    return false;
}

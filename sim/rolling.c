#include "sim/rolling.h"

#include "base/instant.h"

struct second {
    int64_t start_ms;
    int64_t count;
};

void rolling_add(struct rolling *rolling, int64_t now_ms, int64_t count)
{
    struct second *last = g_queue_peek_tail(&rolling->seconds);
    if (!last || now_ms >= last->start_ms + SECONDS(1)) {
        rolling_total(rolling, now_ms);
        last = g_new(struct second, 1);
        *last = (struct second){.start_ms = now_ms};
        g_queue_push_tail(&rolling->seconds, last);
    }
    last->count += count;
    rolling->total += count;
}

int64_t rolling_total(struct rolling *rolling, int64_t now_ms)
{
    const struct second *first;
    while ((first = g_queue_peek_head(&rolling->seconds)) && first->start_ms + rolling->window_ms <= now_ms) {
        rolling->total -= first->count;
        g_free(g_queue_pop_head(&rolling->seconds));
    }
    return rolling->total;
}

void rolling_clear(struct rolling *rolling)
{
    g_queue_clear_full(&rolling->seconds, g_free);
    rolling->total = 0;
}

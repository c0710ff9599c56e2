#include "sim/usage_counter.h"

#include "base/instant.h"

struct second_count {
    int64_t start_ms;
    int64_t count;
};

void usage_counter_add(struct usage_counter *counter, int64_t now_ms, int64_t count)
{
    struct second_count *last = g_queue_peek_tail(&counter->seconds);
    if (!last || now_ms >= last->start_ms + SECONDS(1)) {
        usage_counter_total(counter, now_ms);
        last = g_new(struct second_count, 1);
        *last = (struct second_count){.start_ms = now_ms};
        g_queue_push_tail(&counter->seconds, last);
    }
    last->count += count;
    counter->total += count;
}

int64_t usage_counter_total(struct usage_counter *counter, int64_t now_ms)
{
    const struct second_count *first;
    while ((first = g_queue_peek_head(&counter->seconds)) && first->start_ms + counter->window_ms <= now_ms) {
        counter->total -= first->count;
        g_free(g_queue_pop_head(&counter->seconds));
    }
    return counter->total;
}

void usage_counter_clear(struct usage_counter *counter)
{
    g_queue_clear_full(&counter->seconds, g_free);
    counter->total = 0;
}

#include "sim/bus/store.h"

#include <stdalign.h>
#include <string.h>

/* A larger event gets a block of its own, so that at most an eighth of a shared one is wasted. */
enum { BLOCK_BYTES = 64 << 10, SHARED_MAX_BYTES = BLOCK_BYTES / 8 };

struct block {
    int64_t newest_ms;
    size_t used;
    alignas(struct event) uint8_t bytes[];
};

static size_t footprint(size_t size)
{
    return (sizeof(struct event) + size + alignof(struct event) - 1) & ~(alignof(struct event) - 1);
}

const struct event *store_add(struct store *store, const struct event *head, const void *bytes)
{
    size_t needed = footprint(head->size);
    struct block *block = store->open;
    bool shared = needed <= SHARED_MAX_BYTES;
    if (!block || !shared || block->used + needed > BLOCK_BYTES) {
        block = g_malloc(sizeof *block + (shared ? BLOCK_BYTES : needed));
        block->used = 0;
        g_queue_push_tail(&store->blocks, block);
        if (shared)
            store->open = block;
    }

    struct event *event = (struct event *)(block->bytes + block->used);
    *event = *head;
    memcpy(event->bytes, bytes, head->size);
    block->used += needed;
    block->newest_ms = head->time_ms;
    return event;
}

bool store_has_expired(const struct store *store, int64_t horizon_ms)
{
    const struct block *oldest = store->blocks.head ? store->blocks.head->data : NULL;
    return oldest && oldest->newest_ms <= horizon_ms;
}

void store_trim(struct store *store, int64_t horizon_ms)
{
    while (store_has_expired(store, horizon_ms)) {
        struct block *block = g_queue_pop_head(&store->blocks);
        if (block == store->open)
            store->open = NULL;
        g_free(block);
    }
}

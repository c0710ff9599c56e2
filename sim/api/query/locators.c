#include "sim/api/query/locators.h"

#include "base/loop.h"
#include "base/rng.h"

#define OPEN_BUDGET_BYTES ((size_t)512 << 20)
#define FINISHED_BUDGET_BYTES ((size_t)16 << 20)

/* Oldest first. */
struct locator_queue {
    GQueue locators;
    size_t bytes;
    size_t budget_bytes;
};

struct locators {
    struct api_org *org;
    GHashTable *by_id;
    struct locator_queue open, finished;
};

static size_t size_of(const struct locator *locator)
{
    const struct soql_result *result = locator->result;
    return sizeof *locator + result->json->len + result->rows->len * sizeof(struct soql_row);
}

static void dequeue(struct locator *locator)
{
    g_queue_unlink(&locator->queue->locators, &locator->link);
    locator->queue->bytes -= size_of(locator);
}

static void locator_free(void *data)
{
    struct locator *locator = data;
    dequeue(locator);
    soql_result_free(locator->result);
    g_free(locator);
}

static bool has_expired(const struct locators *locators, const struct locator *locator)
{
    return loop_calendar_ms(locators->org->env.loop) >= locator->expires_ms;
}

/* The newcomer always stays, whatever its size. */
static void enqueue(struct locators *locators, struct locator_queue *queue, struct locator *locator)
{
    queue->bytes += size_of(locator);
    for (struct locator *oldest = NULL; (oldest = g_queue_peek_head(&queue->locators));) {
        if (queue->bytes <= queue->budget_bytes && !has_expired(locators, oldest))
            break;
        g_hash_table_remove(locators->by_id, oldest->id);
    }
    g_queue_push_tail_link(&queue->locators, &locator->link);
    locator->queue = queue;
}

struct locators *locators_new(struct api_org *org)
{
    struct locators *locators = g_new0(struct locators, 1);
    locators->org = org;
    locators->by_id = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, locator_free);
    locators->open.budget_bytes = OPEN_BUDGET_BYTES;
    locators->finished.budget_bytes = FINISHED_BUDGET_BYTES;
    return locators;
}

void locators_free(struct locators *locators)
{
    g_hash_table_unref(locators->by_id);
    g_free(locators);
}

void locators_clear(struct locators *locators)
{
    g_hash_table_remove_all(locators->by_id);
}

struct locator *locators_open(struct locators *locators, struct soql_result *result,
                              const struct auth_user *user, size_t page_size)
{
    struct api_org *org = locators->org;
    struct locator *locator = g_new(struct locator, 1);
    *locator = (struct locator){
        .result = result,
        .user = user,
        .page_size = page_size,
        .expires_ms = loop_calendar_ms(org->env.loop) + org->env.timeouts->query_locator_ms,
        .link.data = locator,
    };
    /* Random, so that a locator from before a reset or a restart does not name another query's rows. */
    do
        record_id_make(locator->id, "01g", 1 + rng_below(org->env.rng, UINT64_C(1) << 40));
    while (g_hash_table_contains(locators->by_id, locator->id));
    enqueue(locators, &locators->open, locator);
    g_hash_table_insert(locators->by_id, locator->id, locator);
    return locator;
}

struct locator *locators_find(struct locators *locators, const char *id, const struct auth_user *user)
{
    struct locator *locator = g_hash_table_lookup(locators->by_id, id);
    return locator && locator->user == user && !has_expired(locators, locator) ? locator : NULL;
}

void locators_finish(struct locators *locators, struct locator *locator)
{
    dequeue(locator);
    enqueue(locators, &locators->finished, locator);
}

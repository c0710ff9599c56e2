#include "conformance/import/order.h"

#include "base/json_text.h"

#include <inttypes.h>

/* Replay IDs rise within a stream. /data/ChangeEvents carries all change events, so those are one stream. */
static const char *stream_of(const struct capture *capture)
{
    if (capture->kind == CAPTURE_CHANGE)
        return "/data/";
    if (!capture->channel || capture->kind == CAPTURE_ROWS)
        return capture->object;
    bool is_events_own = capture->kind == CAPTURE_PLATFORM && !g_str_has_suffix(capture->channel, "__chn");
    return is_events_own ? capture->object : capture->channel;
}

/* What two copies of one event have in common, whichever client printed them. */
static char *describe_content(const struct capture *capture)
{
    g_autoptr(json_t) content = json_pack(
        "[s O? O? O? O? O]", capture->kind <= CAPTURE_CHANGE ? capture->object : stream_of(capture),
        json_object_get(capture->header, "recordIds"), json_object_get(capture->header, "transactionKey"),
        json_object_get(capture->header, "sequenceNumber"), json_object_get(capture->header, "changeType"),
        capture->values);
    char *text = json_dumps(content, JSON_COMPACT | JSON_SORT_KEYS);
    char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA1, text ? text : "", -1);
    free(text);
    return digest;
}

/* Equal content makes a repeat only together with an equal replay ID, event ID or transaction. */
static bool is_repeat(GHashTable *seen, const struct capture *capture)
{
    g_autofree char *content = describe_content(capture);
    const char *identity = json_text(capture->header, "transactionKey");
    identity = identity ? identity : json_text(capture->header, "eventId");
    bool same_identity = identity && !g_hash_table_add(seen, g_strconcat(content, " is ", identity, NULL));
    if (capture->replay_id == 0)
        return same_identity;
    return !g_hash_table_add(seen, g_strdup_printf("%s at %" PRId64, content, capture->replay_id));
}

/* Of two copies, the one with a replay ID stays. */
static void remove_repeats(GPtrArray *captures, struct remarks *remarks)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) repeats = capture_list_new();
    size_t count;
    g_autofree struct capture **all = (struct capture **)g_ptr_array_steal(captures, &count);
    for (int with_id = 1; with_id >= 0; with_id--)
        for (size_t i = 0; i < count; i++) {
            bool has_turn = all[i] && all[i]->kind != CAPTURE_ROWS && (all[i]->replay_id != 0) == with_id;
            if (!has_turn || !is_repeat(seen, all[i]))
                continue;
            remarks_add(remarks, all[i]->place, "Passed over a repeat of another message");
            g_ptr_array_add(repeats, g_steal_pointer(&all[i]));
        }
    for (size_t i = 0; i < count; i++)
        if (all[i])
            g_ptr_array_add(captures, all[i]);
}

/* Gives each message without a replay ID the one beside its neighbour's, or else one above all others. The
 * neighbour is the stream's message before it if `step` is 1, and the one after it if `step` is -1. */
static void fill_replay_ids(GPtrArray *captures, int step)
{
    g_autoptr(GHashTable) used = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) neighbours = g_hash_table_new(g_str_hash, g_str_equal);
    int64_t highest = 0;
    for (unsigned i = 0; i < captures->len; i++) {
        struct capture *capture = captures->pdata[i];
        highest = MAX(highest, capture->replay_id);
        if (capture->replay_id)
            g_hash_table_add(used, &capture->replay_id);
    }
    for (unsigned i = 0; i < captures->len; i++) {
        struct capture *capture = captures->pdata[step > 0 ? i : captures->len - 1 - i];
        const struct capture *neighbour = g_hash_table_lookup(neighbours, stream_of(capture));
        if (!capture->replay_id && neighbour && capture->kind != CAPTURE_ROWS) {
            int64_t beside = neighbour->replay_id + step;
            capture->replay_id = beside > 0 && !g_hash_table_contains(used, &beside) ? beside : highest + 1;
            highest = MAX(highest, capture->replay_id);
            g_hash_table_add(used, &capture->replay_id);
        }
        if (capture->replay_id)
            g_hash_table_insert(neighbours, (void *)stream_of(capture), capture);
    }
}

static int compare_replay_ids(const void *a, const void *b)
{
    const struct capture *left = *(struct capture *const *)a, *right = *(struct capture *const *)b;
    int by_stream = strcmp(stream_of(left), stream_of(right));
    return by_stream ? by_stream
                     : (left->replay_id > right->replay_id) - (left->replay_id < right->replay_id);
}

static int compare_times(const void *a, const void *b)
{
    const struct capture *left = *(struct capture *const *)a, *right = *(struct capture *const *)b;
    return (left->time_ms > right->time_ms) - (left->time_ms < right->time_ms);
}

/* Both sorts are stable. */
void order_captures(GPtrArray *captures, struct remarks *remarks)
{
    remove_repeats(captures, remarks);
    for (unsigned i = 0; i < captures->len; i++) {
        const struct capture *capture = captures->pdata[i];
        if (!capture->replay_id && capture->kind != CAPTURE_ROWS)
            remarks_add(remarks, capture->place, "Made up a replay ID, as no valid one was captured");
    }
    fill_replay_ids(captures, 1);
    fill_replay_ids(captures, -1);
    g_ptr_array_sort(captures, compare_replay_ids);
    for (unsigned i = 1; i < captures->len; i++) {
        struct capture *before = captures->pdata[i - 1], *capture = captures->pdata[i];
        bool follows = strcmp(stream_of(before), stream_of(capture)) == 0;
        if (follows && (capture->replay_id || !capture->time_ms))
            capture->time_ms = MAX(capture->time_ms, before->time_ms);
    }
    g_ptr_array_sort(captures, compare_times);
}

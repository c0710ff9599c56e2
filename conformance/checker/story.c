#include "conformance/checker/story.h"
#include "conformance/checker/trail.h"

#include "base/instant.h"
#include "conformance/checker/cause.h"
#include "conformance/checker/readers.h"
#include "reports/results.h"
#include "wire/record_id.h"
#include "wire/replay_id.h"

#include <inttypes.h>

void checker_follow(struct checker *checker, const char *key)
{
    g_autoptr(GBytes) bytes = g_str_has_prefix(key, "base64:") ? replay_id_parse(key) : NULL;
    int64_t position;
    g_autofree char *decimal = NULL;
    if (bytes && replay_id_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &position))
        decimal = g_strdup_printf("%" PRId64, position);
    checker->followed = checker_keep(checker, decimal ? decimal : key);
}

static bool is_same_record(const char *key, const char *id)
{
    size_t length = strlen(key);
    return (length == RECORD_ID_SHORT_LENGTH || length == RECORD_ID_LENGTH) &&
           strncmp(key, id, RECORD_ID_SHORT_LENGTH) == 0;
}

static bool is_followed(const char *key, const struct item *item, const json_t *entry)
{
    for (unsigned i = 0; i < item->record_count; i++)
        if (is_same_record(key, item->record_ids[i]))
            return true;
    return g_strcmp0(key, item->replay_id) == 0 || g_strcmp0(key, item->event_id) == 0 ||
           g_strcmp0(key, item->external_id) == 0 || g_strcmp0(key, json_text(entry, "transactionKey")) == 0;
}

static void begin_line(const struct checker *checker, GString *story)
{
    char at[INSTANT_SIZE];
    g_string_append_printf(story, "  %s  ", instant_format(checker->at_ms, at));
}

void story_begin(struct checker *checker, struct item *item, const json_t *entry)
{
    if (item->kind == ITEM_EVENT)
        trail_note_origin(checker, item);
    if (!checker->followed || !is_followed(checker->followed, item, entry))
        return;
    char expires[INSTANT_SIZE];
    const json_t *topics = json_object_get(entry, "topics");
    item->story =
        g_malloc0(sizeof *item->story + (json_array_size(topics) + 1) * sizeof *item->story->topics);
    GString *story = item->story->text = g_string_new(NULL);
    g_string_printf(story, "Event %" PRId64 ", replay ID %s", item->number, item->replay_id);
    if (json_text(entry, "changeType"))
        g_string_append_printf(story, ": %s, record %s", json_text(entry, "changeType"),
                               item->record_count > 0 ? item->record_ids[0] : "unknown");
    if (item->record_count > 1)
        g_string_append_printf(story, " and %u more", item->record_count - 1);
    if (json_text(entry, "transactionKey"))
        g_string_append_printf(story, " in transaction %s", json_text(entry, "transactionKey"));
    g_string_append_c(story, '\n');

    begin_line(checker, story);
    g_string_append(story, "The org published it");
    for (size_t i = 0; json_is_string(json_array_get(topics, i)); i++) {
        const char *topic = json_string_value(json_array_get(topics, i));
        g_string_append_printf(story, " %s %s", i == 0 ? "on" : "and", topic);
        item->story->topics[i] = checker_topic(checker, topic);
    }
    g_string_append_printf(story, ", to be kept until %s.\n", instant_format(item->expires_ms, expires));
}

void story_begin_record(struct checker *checker, const struct delivery *delivery)
{
    struct item *item = delivery->item;
    if (!checker->followed || !is_followed(checker->followed, item, NULL))
        return;
    item->story = g_malloc0(sizeof *item->story + sizeof *item->story->topics);
    item->story->text = g_string_new(NULL);
    item_append_name(item, delivery->inbox, item->story->text);
    if (item->kind == ITEM_RECORD)
        g_string_append_printf(item->story->text, ", uploaded to %s", delivery->inbox->topic);
    g_string_append_c(item->story->text, '\n');
}

static void add_line(const struct checker *checker, const struct item *item, const char *channel,
                     const char *format, va_list arguments) G_GNUC_PRINTF(4, 0);
static void add_line(const struct checker *checker, const struct item *item, const char *channel,
                     const char *format, va_list arguments)
{
    if (!item->story)
        return;
    GString *story = item->story->text;
    begin_line(checker, story);
    g_string_append_printf(story, "%s%s ", channel ? "Channel " : "The org", channel ? channel : "");
    g_string_append_vprintf(story, format, arguments);
    g_string_append(story, ".\n");
}

void story_note_org(const struct checker *checker, const struct item *item, const char *format, ...)
{
    for (struct delivery *delivery = item->deliveries; delivery; delivery = delivery->sibling)
        trail_note(checker, delivery);
    va_list arguments;
    va_start(arguments, format);
    add_line(checker, item, NULL, format, arguments);
    va_end(arguments);
}

void story_note(const struct checker *checker, struct delivery *delivery, const char *format, ...)
{
    trail_note(checker, delivery);
    va_list arguments;
    va_start(arguments, format);
    add_line(checker, delivery->item, delivery->inbox->recipient->name, format, arguments);
    va_end(arguments);
}

static void tell_fate(const struct outcome *outcome, GString *out)
{
    if (outcome->delivery->waived) {
        static const char *const reasons[] = {
            [ITEM_EVENT] = "it is older than the position at which the channel began",
            [ITEM_ROW] = "a newer version of the row took its place",
            [ITEM_RECORD] = "a later upload of it, or the event that it came of, stands for it"};
        g_string_append_printf(out, "  Channel %s is not owed it: %s.\n", outcome->channel,
                               reasons[outcome->kind]);
        return;
    }
    g_autofree char *cause = outcome_cause(outcome);
    g_string_append_printf(out, "  Fate on channel %s: %s. %s\n", outcome->channel, fate_names[outcome->fate],
                           cause);
    if (outcome_remedy(outcome))
        g_string_append_printf(out, "  Remedy: %s\n", outcome_remedy(outcome));
}

/* In the order in which events are chosen for telling. */
enum interest { INTEREST_TROUBLED, INTEREST_OTHER, INTEREST_UNHEARD, INTEREST_COUNT };

static enum interest interest_of(const struct checker *checker, const struct item *item)
{
    for (const struct delivery *delivery = item->deliveries; delivery; delivery = delivery->sibling)
        if (!delivery->waived && cause_of(delivery, checker->at_ms)->fate != FATE_DELIVERED)
            return INTEREST_TROUBLED;
    if (item->deliveries)
        return INTEREST_OTHER;
    for (const struct topic_state *const *topic = item->story->topics; *topic; topic++)
        if ((*topic)->inboxes->len > 0)
            return INTEREST_OTHER;
    return INTEREST_UNHEARD;
}

static void tell_event(const struct checker *checker, const struct item *item, GString *out)
{
    g_string_append_printf(out, "%s%s", out->len > 0 ? "\n" : "", item->story->text->str);
    if (interest_of(checker, item) == INTEREST_UNHEARD)
        g_string_append(out, "  No channel was owed it: none was set to read its topic.\n");
    else if (!item->deliveries)
        g_string_append(out, "  No channel was owed it: it is older than their first start.\n");
    for (const struct delivery *delivery = item->deliveries; delivery; delivery = delivery->sibling) {
        struct outcome outcome = cause_outcome(delivery, checker->at_ms);
        tell_fate(&outcome, out);
    }
}

void read_remedies(struct checker *checker, const json_t *entry)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    result_append_remedies(lines, entry);
    checker->remedies = checker_keep(checker, lines->str);
}

bool checker_tell(const struct checker *checker, GString *out)
{
    unsigned counts[INTEREST_COUNT] = {0}, room[INTEREST_COUNT], followed = 0, told = 0;
    for (unsigned i = 0; i < checker->items->len; i++) {
        const struct item *item = checker->items->pdata[i];
        if (item->story) {
            counts[interest_of(checker, item)]++;
            followed++;
        }
    }
    room[INTEREST_TROUBLED] = MIN(counts[INTEREST_TROUBLED], STORY_MOST_EVENTS);
    room[INTEREST_OTHER] = STORY_MOST_EVENTS - room[INTEREST_TROUBLED];
    room[INTEREST_UNHEARD] = counts[INTEREST_UNHEARD] == followed ? STORY_MOST_EVENTS : 0;
    for (unsigned i = 0; i < checker->items->len; i++) {
        const struct item *item = checker->items->pdata[i];
        unsigned *left = item->story ? &room[interest_of(checker, item)] : NULL;
        if (left && *left > 0) {
            --*left;
            told++;
            tell_event(checker, item, out);
        }
    }
    if (told < followed)
        g_string_append_printf(out, "\nShown: %u of %u. In trouble: %u. On topics that nobody read: %u.\n",
                               told, followed, counts[INTEREST_TROUBLED], counts[INTEREST_UNHEARD]);
    if (counts[INTEREST_TROUBLED] > 0 && checker->remedies)
        g_string_append_printf(out, "\n%s", checker->remedies);
    return followed > 0;
}

/* The expectation of replay positions. A keep-alive moves a position on without passing any event, so such a
 * position also counts as that of the last event before it. */
#include "base/json_text.h"
#include "base/match.h"
#include "conformance/expect/probe.h"
#include "sim/org.h"
#include "wire/entry.h"

const struct shape positions_shape = {
    SHAPE_RECORD, "positions",
    .keys =
        SHAPE_KEYS({"saved", &shape_any,
                    "The client-managed position: an event's name, a replay ID or null; or a mapping of "
                    "channels to these."},
                   {"committed", &shape_any,
                    "The position that the org holds, likewise; a mapping is of managed subscriptions."})};

static bool is_event_name(const struct node *pattern)
{
    return node_is(pattern, NODE_SCALAR) && pattern->text[strspn(pattern->text, "0123456789")] != '\0' &&
           !strstr(pattern->text, "${") && !g_str_has_prefix(pattern->text, "base64:");
}

/* A new reference to the pattern with replay IDs in place of names, or NULL. */
static struct node *resolve_position(struct names *names, const struct node *pattern, GError **error)
{
    if (node_is(pattern, NODE_MAP)) {
        g_autoptr(Node) resolved = node_new(NODE_MAP, pattern);
        node_foreach (pattern, entry) {
            bool takes_word =
                g_str_equal(entry->key->text, "$type") || g_str_equal(entry->key->text, "$absent");
            struct node *value =
                takes_word ? node_ref(entry->value) : resolve_position(names, entry->value, error);
            if (!value)
                return NULL;
            node_add(resolved, node_ref(entry->key), value);
        }
        return g_steal_pointer(&resolved);
    }
    if (!is_event_name(pattern))
        return node_ref(pattern);
    g_autofree char *reference = g_strconcat(pattern->text, ".replayId", NULL);
    g_autoptr(GString) id = g_string_new(NULL);
    return names_append(names, reference, pattern, id, error) ? node_new_scalar(id->str, true, pattern)
                                                              : NULL;
}

bool check_positions(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    const struct node *committed = node_get(pattern, "committed");
    g_autoptr(GPtrArray) managed = g_ptr_array_new();
    node_foreach (node_get(rehearsal->org->definition, "managedSubscriptions"), entry)
        g_ptr_array_add(managed, entry->key->text);
    g_ptr_array_add(managed, NULL);
    g_autoptr(Node) resolved = resolve_position(rehearsal->names, pattern, error);
    return resolved &&
           (!pattern_has_keys(committed) ||
            check_keys(committed, "managed subscription", (const char *const *)managed->pdata, error));
}

/* Keeps under `saved` and `committed` each owner's latest entry, and under "" anybody's. Under `before`, the
 * replay ID of each keep-alive leads to that of the last event before it. */
static void follow_positions(json_t *summary, json_t *entry)
{
    const char *kind = json_text_or(entry, "kind", "");
    json_t *id = json_object_get(entry, "replayId"), *topic;
    json_t *newest = summary_part(summary, "newest", json_object),
           *topics = summary_part(summary, "topics", json_object);
    g_autofree char *subscription = jw_dump(json_object_get(entry, "subscription"));
    size_t i;
    if (g_str_equal(kind, ENTRY_PUBLISHED)) {
        json_array_foreach (json_object_get(entry, "topics"), i, topic)
            json_object_set(newest, json_string_value(topic), id);
    } else if (g_str_equal(kind, ENTRY_SUBSCRIBED)) {
        json_object_set(topics, subscription, json_object_get(entry, "topic"));
    } else if (g_str_equal(kind, ENTRY_KEEPALIVE)) {
        json_object_set(summary_part(summary, "before", json_object), json_string_value(id),
                        json_object_get(newest, json_text_or(topics, subscription, "")));
    } else {
        json_t *latest = summary_part(summary, kind, json_object);
        json_object_set(
            latest, json_text_or(entry, g_str_equal(kind, ENTRY_SAVED) ? "channel" : "managed", ""), entry);
        json_object_set(latest, "", entry);
    }
}

static bool match_position(const struct probe *probe, const char *label, const struct node *pattern,
                           const json_t *entry, const json_t *summary)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) resolved = resolve_position(probe->context->names, pattern, &error);
    json_t *id = json_object_get(entry, "replayId");
    if (error && probe->why)
        g_string_append(probe->why, error->message);
    json_t *earlier =
        resolved ? json_object_get(json_object_get(summary, "before"), json_text_or(entry, "replayId", ""))
                 : NULL;
    bool denies = node_get(resolved, "$not") != NULL;
    if (earlier && match(resolved, earlier, NULL) && !denies)
        return true;
    if (earlier && denies && !match(resolved, earlier, NULL))
        id = earlier;
    g_autofree char *named = is_event_name(pattern) ? g_strdup_printf("%s (%s)", label, pattern->text) : NULL;
    return resolved &&
           probe_match(probe, named ? named : label, resolved, id ? json_incref(id) : json_null());
}

bool test_positions(const struct probe *probe)
{
    static const char *const kinds[] = {ENTRY_SAVED,      ENTRY_COMMITTED, ENTRY_PUBLISHED,
                                        ENTRY_SUBSCRIBED, ENTRY_KEEPALIVE, NULL};
    const json_t *summary = probe_summary(probe, kinds, follow_positions);
    node_foreach (probe->pattern, part) {
        const json_t *latest = json_object_get(summary, part->key->text);
        if (!pattern_has_keys(part->value) &&
            !match_position(probe, part->key->text, part->value, json_object_get(latest, ""), summary))
            return false;
        node_foreach (pattern_has_keys(part->value) ? part->value : NULL, owner)
            if (!match_position(probe, owner->key->text, owner->value,
                                json_object_get(latest, owner->key->text), summary))
                return false;
    }
    return true;
}

/* The expectation of replay positions. A keep-alive moves a position on without passing any event, so such a
 * position also counts as that of the last event before it. */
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

/* A new reference to the latest entry of a kind that has `value` under `key`, or NULL. */
static json_t *find_entry(const struct probe *probe, const char *kind, const char *key, const json_t *value)
{
    g_autoptr(json_t) entries = probe_entries(probe, kind);
    for (size_t i = json_array_size(entries); i-- > 0;)
        if (json_equal(json_object_get(json_array_get(entries, i), key), value))
            return json_incref(json_array_get(entries, i));
    return NULL;
}

/* If a keep-alive gave `id`, a new reference to the replay ID of the topic's last event before it; else NULL.
 */
static json_t *event_before_keepalive(const struct probe *probe, const json_t *id)
{
    g_autoptr(json_t) keepalive = find_entry(probe, ENTRY_KEEPALIVE, "replayId", id);
    g_autoptr(json_t) subscribed =
        find_entry(probe, ENTRY_SUBSCRIBED, "subscription", json_object_get(keepalive, "subscription"));
    g_autoptr(json_t) events = subscribed ? probe_entries(probe, ENTRY_PUBLISHED) : NULL;
    for (size_t i = json_array_size(events); i-- > 0;) {
        const json_t *event = json_array_get(events, i);
        if (entry_has_topic(event, entry_text(subscribed, "topic")) &&
            json_integer_value(json_object_get(event, "seq")) <
                json_integer_value(json_object_get(keepalive, "seq")))
            return json_incref(json_object_get(event, "replayId"));
    }
    return NULL;
}

static bool match_position(const struct probe *probe, const char *label, const struct node *pattern,
                           const json_t *entry)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) resolved = resolve_position(probe->context->names, pattern, &error);
    json_t *id = json_object_get(entry, "replayId");
    if (error && probe->why)
        g_string_append(probe->why, error->message);
    g_autoptr(json_t) earlier = resolved ? event_before_keepalive(probe, id) : NULL;
    bool denies = node_get(resolved, "$not") != NULL;
    if (earlier && match(resolved, earlier, NULL) && !denies)
        return true;
    if (earlier && denies && !match(resolved, earlier, NULL))
        id = earlier;
    g_autofree char *named = is_event_name(pattern) ? g_strdup_printf("%s (%s)", label, pattern->text) : NULL;
    return resolved &&
           probe_match(probe, named ? named : label, resolved, id ? json_incref(id) : json_null());
}

/* `kind` is also the key of `positions`; `owner` is the field that says whose position an entry is. */
static bool match_positions(const struct probe *probe, const char *kind, const char *owner)
{
    const struct node *pattern = node_get(probe->pattern, kind);
    g_autoptr(json_t) entries = probe_entries(probe, kind);
    g_autoptr(json_t) latest = json_object();
    json_t *entry;
    size_t i;
    if (!pattern_has_keys(pattern))
        return !pattern ||
               match_position(probe, kind, pattern, json_array_get(entries, json_array_size(entries) - 1));

    json_array_foreach (entries, i, entry)
        json_object_set(latest, entry_text(entry, owner), entry);
    node_foreach (pattern, each)
        if (!match_position(probe, each->key->text, each->value, json_object_get(latest, each->key->text)))
            return false;
    return true;
}

bool test_positions(const struct probe *probe)
{
    return match_positions(probe, ENTRY_SAVED, "channel") &&
           match_positions(probe, ENTRY_COMMITTED, "managed");
}

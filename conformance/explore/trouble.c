#include "conformance/explore/trouble.h"

#include "base/yaml.h"
#include "conformance/step.h"
#include "sim/meta/meta.h"
#include "sim/org.h"

/* Longer than the longest back-off, and than it takes to notice a silent stream. */
#define CATCH_UP "15m"

enum { MAX_INSERTIONS = 8 };

enum trouble_trait { ANY = 0, PUBSUB = 1 << 0, COMETD = 1 << 1, MANAGED = 1 << 2, SCHEDULED = 1 << 3 };

/* Each is a list of steps. `<a|b>` is a choice, and `write` stands for one of the scenario's own writes. */
static const struct recipe {
    unsigned weight;
    enum trouble_trait needs;
    const char *steps;
} recipes[] = {
    {8, ANY, "[write]"},
    {3, ANY, "[wait: <100ms|2s|30s|5m>]"},
    {1, ANY, "[advance: <1h|3h|25h|73h>]"},
    {4, ANY, "[fault: {at: target, reply: {status: <500|503>}<||, times: 3|, for: 1m>}, write]"},
    {2, ANY, "[fault: {at: target, cut: <close|reset><|, phase: after>}, write]"},
    {2, ANY, "[fault: {at: target, <delay: 2s|delay: 40s|silence: true>}, write, write]"},
    {2, ANY, "[fault: {at: target, delay: 10s}, write, <kill|stop>: {}, start: {}]"},
    {2, ANY, "[restart: {}]"},
    {3, ANY, "[<kill|stop>: {}, write, start: {}]"},
    {2, ANY, "[<kill|stop>: {}, write, advance: <1h|23h|48h|71h>, write, advance: <1h|2h|30h>, start: {}]"},
    {2, ANY, "[expire: sessions, write]"},
    {1, ANY,
     "[fault: {at: oauth.token, <error: maintenance|cut: reset|delay: 5s><|, times: 3>}, expire: sessions]"},
    {4, PUBSUB, "[fault: {at: pubsub.stream, cut: <close|reset|rst-stream|goaway>}<|, write>]"},
    {2, PUBSUB,
     "[fault: {at: pubsub.stream, <silence: true|delay: 20s|error: service.unavailable|error: "
     "service.auth.error>}, write]"},
    {2, PUBSUB,
     "[fault: {at: pubsub.subscribe, <error: service.unavailable|cut: reset|cut: refuse>, for: <10s|2m>}, "
     "fault: {at: pubsub.stream, cut: close}, write]"},
    {1, PUBSUB,
     "[fault: {at: pubsub.getSchema, <error: schema.api.unavailable|cut: reset|delay: 5s>}, restart: {}, "
     "write]"},
    {1, PUBSUB, "[fault: {at: pubsub.fetch, <cut: rst-stream|error: service.unavailable>}, write]"},
    {3, MANAGED,
     "[fault: {at: pubsub.commit, <error: managed.subscription.commit.failed|silence: true|delay: 10s|cut: "
     "reset>"
     "<||, phase: after|, times: 2>}, write]"},
    {4, COMETD,
     "[fault: {at: cometd.<poll|connect>, <cut: close|cut: reset|error: unknown-client|error: "
     "authentication-invalid>}<|, write>]"},
    {2, COMETD,
     "[fault: {at: cometd.connect, <cut: reset|silence: true|delay: 20s>, phase: after}, write, write]"},
    {2, COMETD, "[expire: cometd-clients, write]"},
    {2, COMETD,
     "[fault: {at: cometd.<handshake|subscribe>, <error: server-too-busy|error: maintenance|cut: reset><|, "
     "times: 3>}, "
     "expire: cometd-clients, write]"},
    {4, SCHEDULED, "[trigger: {}<|, wait: 1m>]"},
};

/* One variant in three begins with a latency. A step then strikes in mid-transit only after a `wait`. */
static const char race_recipe[] = "wait: <40ms|120ms|300ms|1s|3s|5s>";
static const char distance_recipe[] =
    "define: {latency: <80ms|2s|{min: 10ms, max: 300ms}|{min: 80ms, max: 2s}>}";

/* A write of the scenario's, to be done again with other texts. */
struct pattern {
    struct node *step;
    GPtrArray *varied; /* borrowed names of its text fields */
    unsigned needs;    /* how many of the scenario's steps must come before it */
};

struct trouble {
    struct node *steps; /* the scenario's, without its checks */
    unsigned started;   /* how many of them end with the first `start` */
    unsigned traits;
    GArray *patterns;
    struct node *plain_fault;
};

static struct node *parse_own(const char *text)
{
    struct node *node = yaml_parse("explore", text, strlen(text), NULL);
    g_assert(node);
    return node;
}

static bool mentions(const struct node *channel, const char *word)
{
    g_autoptr(json_t) json = node_to_json(channel);
    g_autofree char *text = jw_dump(json);
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return strstr(lower, word) != NULL;
}

/* By words, since settings may be typed as the screens label them. A wrong guess only arms faults in vain. */
static unsigned traits_of(const struct node *channel)
{
    unsigned traits = 0;
    if (node_is(channel, NODE_LIST)) {
        node_foreach (channel, each)
            traits |= traits_of(each->value);
        return traits;
    }
    bool cometd =
        mentions(channel, "\"/topic/") || mentions(channel, "\"/u/") || mentions(channel, "\"cometd\"");
    return (cometd ? COMETD : PUBSUB) | (mentions(channel, "salesforce-managed") ? MANAGED : 0) |
           (mentions(channel, "polling\"") || mentions(channel, "\"schedule\"") ? SCHEDULED : 0);
}

static const struct object *object_written(const struct trouble *trouble, const struct meta *meta,
                                           const struct node *args)
{
    const char *channel = node_text(args, "channel", ""), *record = node_text(args, "record", "");
    if (node_get(args, "object"))
        return meta_object(meta, node_text(args, "object", ""));
    if (g_str_has_prefix(channel, "/event/"))
        return meta_event(meta, channel + strlen("/event/"));
    g_autofree char *name = g_strndup(record, strcspn(record, "["));
    node_foreach (trouble->steps, entry)
        if (g_strcmp0(node_text(node_get(entry->value, "create"), "as", NULL), name) == 0)
            return object_written(trouble, meta, step_args(entry->value));
    return NULL;
}

static void add_pattern(struct trouble *trouble, const struct meta *meta, const struct node *step)
{
    const struct node *args = step_args(step);
    const struct object *object = object_written(trouble, meta, args);
    g_autoptr(Node) unnamed = node_without(args, "as");
    struct pattern pattern = {node_new(NODE_MAP, step), g_ptr_array_new()};
    node_put(pattern.step, step_of(step)->key.name, node_without(unnamed, "count"));
    node_foreach (object ? node_get(args, "fields") : NULL, entry) {
        const struct field *field = object_field(object, entry->key->text);
        bool takes_any_text = field && (field->type == FIELD_TEXT || field->type == FIELD_PHONE);
        if (takes_any_text && field->length >= 8)
            g_ptr_array_add(pattern.varied, entry->key->text);
    }
    if (node_get(args, "record") || mentions(args, "${") || !object)
        pattern.needs = trouble->steps->count;
    g_array_append_val(trouble->patterns, pattern);
}

static void clear_pattern(void *data)
{
    struct pattern *pattern = data;
    node_unref(pattern->step);
    g_ptr_array_unref(pattern->varied);
}

static void read_steps(struct trouble *trouble, const struct node *steps, const struct meta *meta)
{
    bool deletes = mentions(steps, "\"delete\":");
    node_foreach (steps, entry) {
        const struct node *step = entry->value;
        if (node_get(step, "expect") || node_get(step, "until"))
            continue;
        bool is_lasting_update = node_get(step, "update") && !deletes;
        if (node_get(step, "create") || node_get(step, "publish") || is_lasting_update)
            add_pattern(trouble, meta, step);
        node_append(trouble->steps, node_ref(step));
        if (!trouble->started && node_get(step, "start"))
            trouble->started = trouble->steps->count;
    }
}

struct trouble *trouble_new(const struct scenario *scenario, GError **error)
{
    struct world *world = world_new(&(struct world_options){0}, scenario->org, error);
    if (!world)
        return NULL;
    const struct node *steps = node_get(scenario->root, "steps");
    struct trouble *trouble = g_new0(struct trouble, 1);
    trouble->steps = node_new(NODE_LIST, steps);
    trouble->plain_fault = parse_own("fault: {at: target, reply: {status: 500}}");
    trouble->traits = traits_of(node_get(scenario->root, "sender"));
    trouble->patterns = g_array_new(FALSE, FALSE, sizeof(struct pattern));
    g_array_set_clear_func(trouble->patterns, clear_pattern);
    read_steps(trouble, steps, world->org->meta);
    world_free(world);
    if (trouble->started && trouble->patterns->len > 0)
        return trouble;
    node_fail(steps, error,
              "to be explored, a scenario needs a `start`, and a `create`, `update` or `publish`");
    trouble_free(trouble);
    return NULL;
}

void trouble_free(struct trouble *trouble)
{
    node_unref(trouble->steps);
    node_unref(trouble->plain_fault);
    g_array_unref(trouble->patterns);
    g_free(trouble);
}

const struct node *trouble_plainer(const struct trouble *trouble, const struct node *step)
{
    if (node_get(step, "fault"))
        return trouble->plain_fault;
    for (guint i = step_of(step)->flags & STEP_WRITES ? trouble->patterns->len : 0; i-- > 0;)
        if (g_array_index(trouble->patterns, struct pattern, i).needs == 0)
            return g_array_index(trouble->patterns, struct pattern, i).step;
    return NULL;
}

/* A variant being made. */
struct variant_draft {
    const struct trouble *trouble;
    struct rng rng;
    struct node *steps;
    unsigned taken; /* of the scenario's steps */
};

static void add_write(struct variant_draft *draft)
{
    const GArray *patterns = draft->trouble->patterns;
    guint usable = 0;
    const struct pattern *pattern = NULL;
    for (guint i = 0; i < patterns->len; i++)
        if (g_array_index(patterns, struct pattern, i).needs <= draft->taken &&
            rng_below(&draft->rng, ++usable) == 0)
            pattern = &g_array_index(patterns, struct pattern, i);
    if (!pattern)
        return;

    const char *kind = step_of(pattern->step)->key.name;
    g_autoptr(json_t) args = json_object();
    g_autoptr(json_t) fields = json_object();
    if (!g_str_equal(kind, "update") && rng_below(&draft->rng, 4) == 0)
        json_object_set_new(args, "count", json_integer(2 + (json_int_t)rng_below(&draft->rng, 4)));
    for (guint i = 0; i < pattern->varied->len; i++)
        json_object_set_new(
            fields, pattern->varied->pdata[i],
            json_sprintf("X%u%s", draft->steps->count, json_object_size(args) ? "-${n}" : ""));
    if (json_object_size(fields) > 0)
        json_object_set(args, "fields", fields);
    g_autoptr(json_t) step = json_pack("{sO}", kind, args);
    g_autoptr(Node) changes = node_from_json(step, pattern->step);
    node_append(draft->steps, node_merge(pattern->step, changes));
}

static struct node *make_choices(const char *recipe, struct rng *rng)
{
    g_auto(GStrv) parts = g_strsplit_set(recipe, "<>", -1);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; parts[i]; i++) {
        g_auto(GStrv) choices = i % 2 ? g_strsplit(parts[i], "|", -1) : NULL;
        g_string_append(text, choices ? choices[rng_below(rng, g_strv_length(choices))] : parts[i]);
    }
    return parse_own(text->str);
}

static void add_recipe(struct variant_draft *draft)
{
    const struct recipe *recipe = recipes;
    unsigned total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++)
        if (!(recipes[i].needs & ~draft->trouble->traits) &&
            rng_below(&draft->rng, total += recipes[i].weight) < recipes[i].weight)
            recipe = &recipes[i];
    g_autoptr(Node) steps = make_choices(recipe->steps, &draft->rng);
    node_foreach (steps, entry)
        if (node_is(entry->value, NODE_SCALAR))
            add_write(draft);
        else
            node_append(draft->steps, node_ref(entry->value));
}

/* Returns a new list. It has a generator of its own, so that a seed's trouble is the same at any distance. */
static struct node *add_distance(const struct node *steps, unsigned started, uint64_t seed)
{
    struct rng rng = {~seed};
    if (rng_below(&rng, 3) != 0)
        return node_ref(steps);
    struct node *distant = node_new(NODE_LIST, steps);
    node_append(distant, make_choices(distance_recipe, &rng));
    for (unsigned i = 0; i < steps->count; i++) {
        if (i >= started && rng_below(&rng, 2) == 0)
            node_append(distant, make_choices(race_recipe, &rng));
        node_append(distant, node_ref(node_at(steps, i)));
    }
    return distant;
}

struct node *trouble_steps(const struct trouble *trouble, uint64_t seed)
{
    struct variant_draft draft = {trouble, {seed}, node_new(NODE_LIST, trouble->steps)};
    unsigned count = trouble->steps->count;
    for (uint64_t left = 1 + rng_below(&draft.rng, MAX_INSERTIONS); left > 0 || draft.taken < count;)
        if (draft.taken < trouble->started || rng_below(&draft.rng, left + count - draft.taken) >= left) {
            node_append(draft.steps, node_ref(node_at(trouble->steps, draft.taken++)));
        } else {
            add_recipe(&draft);
            left--;
        }
    g_autoptr(Node) near = draft.steps;
    return add_distance(near, trouble->started, seed);
}

struct node *trouble_close(const struct trouble *trouble, const struct node *steps, const char *standard)
{
    struct node *closed = node_new(NODE_LIST, steps);
    bool lasting_fault = false, stopped = false;
    node_foreach (steps, entry) {
        const struct node *step = entry->value, *fault = node_get(step, "fault");
        lasting_fault |= node_get(fault, "for") || node_get(fault, "times");
        if (node_get(step, "stop") || node_get(step, "kill"))
            stopped = true;
        else if ((node_get(step, "start") || node_get(step, "restart")) && !node_get(step_args(step), "name"))
            stopped = false;
        node_append(closed, node_ref(step));
    }
    g_autofree char *text =
        g_strdup_printf("[%s%s%swait: " CATCH_UP ", expect: {standard: %s}]",
                        lasting_fault ? "heal: {}, " : "", stopped ? "start: {}, " : "",
                        trouble->traits & SCHEDULED ? "wait: " CATCH_UP ", trigger: {}, " : "", standard);
    g_autoptr(Node) closing = parse_own(text);
    node_foreach (closing, entry)
        node_append(closed, node_ref(entry->value));
    return closed;
}

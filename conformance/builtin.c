/* The built-in sender as a subject. A sender that is never started also checks a scenario's settings. */
#include "base/instant.h"
#include "base/template.h"
#include "conformance/expect/probe.h"
#include "conformance/feedback.h"
#include "conformance/owed.h"
#include "conformance/remedy/remedy.h"
#include "sender/credentials.h"
#include "sender/flow/post.h"
#include "sender/flow_file.h"
#include "sender/sender.h"

struct builtin {
    struct subject base;
    struct world *world; /* NULL while checking */
    json_t *connection;
    char *pubsub_endpoint;
    struct credentials *credentials;
    struct builtin_config config;
    struct node *flow; /* as it was given, or NULL for the default */
    struct flow_plan *plan;
    struct sender *sender;     /* NULL if the scenario has none */
    GPtrArray *changes;        /* nodes that the sender borrows */
    struct feedback *feedback; /* NULL in real time */
};

static void builtin_close(struct subject *subject)
{
    struct builtin *self = (struct builtin *)subject;
    g_clear_pointer(&self->feedback, feedback_free);
    g_clear_pointer(&self->sender, sender_free);
    g_clear_pointer(&self->plan, flow_plan_free);
    node_unref(self->flow);
    credentials_free(self->credentials);
    g_ptr_array_unref(self->changes);
    json_decref(self->connection);
    g_free(self->pubsub_endpoint);
    g_free(self);
}

static const char *connection_text(const struct builtin *self, const char *key)
{
    return json_string_value(json_object_get(self->connection, key));
}

static struct flow_plan *load_plan(const struct builtin *self, const struct node *flow, GError **error)
{
    struct flow_plan *plan = flow_file_load(flow, error);
    if (plan && !flow_plan_confine(plan, self->config.allow_exec, error))
        g_clear_pointer(&plan, flow_plan_free);
    return plan;
}

/* `env` needs only its loop and journal. Takes `connection`, which may be NULL. */
static struct builtin *builtin_new(const struct builtin_config *config, const struct scenario *scenario,
                                   struct sender_env env, json_t *connection, GError **error)
{
    const struct node *settings = node_get(scenario->root, "sender");
    const struct node *credentials = node_get(scenario->root, "credentials");
    struct builtin *self = g_new0(struct builtin, 1);
    self->base.type = &builtin_subject;
    self->connection = connection;
    self->pubsub_endpoint = g_strconcat("http://", connection_text(self, "pubsubEndpoint"), NULL);
    self->changes = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
    env.credentials = self->credentials = credentials_new();
    credentials_add_defaults(self->credentials, connection_text(self, "username"),
                             connection_text(self, "password"), connection_text(self, "clientId"),
                             connection_text(self, "clientSecret"));
    self->config = *config;
    self->flow = node_ref(node_get(scenario->root, "flow"));
    env.plan = self->plan = load_plan(self, self->flow, error);
    env.login_url = connection_text(self, "loginUrl");
    env.target_url = connection_text(self, "targetUrl");
    env.pubsub_endpoint = self->pubsub_endpoint;
    env.simulated = true;

    bool ok = self->plan && (!credentials || credentials_load(self->credentials, credentials, error));
    if (ok && settings) {
        self->sender = sender_check(settings, error) ? sender_new(&env, settings, error) : NULL;
        ok = self->sender != NULL;
    }
    if (ok)
        return self;
    builtin_close(&self->base);
    return NULL;
}

static struct subject *builtin_open(const void *config, const struct scenario *scenario, struct world *world,
                                    GError **error)
{
    struct sender_env env = {.loop = world->loop,
                             .journal = world->journal,

                             .on_owed = owed_journal,
                             .on_missed = owed_journal_missed,
                             .data = world};
    struct builtin *self = builtin_new(config, scenario, env, world_connection(world), error);
    if (!self)
        return NULL;
    self->world = world;
    if (loop_is_virtual(world->loop))
        self->feedback = feedback_new(world->loop, world->journal);
    return &self->base;
}

static json_t *describe_flow(const struct builtin *self)
{
    return self->flow ? node_to_json(self->flow) : json_string("forward");
}

static bool change_flow(struct builtin *self, const struct node *flow, GError **error)
{
    g_autoptr(json_t) had = describe_flow(self);
    g_autoptr(json_t) given = node_to_json(flow);
    if (!flow || json_equal(had, given))
        return true;
    struct flow_plan *plan = load_plan(self, flow, error);
    if (!plan)
        return false;
    sender_change_flow(self->sender, plan);
    flow_plan_free(self->plan);
    node_unref(self->flow);
    self->plan = plan;
    self->flow = node_ref(flow);
    return true;
}

/* Settings may stand beside `name` and `flow`, or under `sender`. */
static bool change_settings(struct builtin *self, const struct node *args, GError **error)
{
    struct node *changes =
        node_get(args, "sender") ? node_ref(node_get(args, "sender")) : node_without(args, "flow");
    g_ptr_array_add(self->changes, changes);
    return node_count(changes) == 0 ||
           sender_change(self->sender, node_text(args, "name", NULL), changes, error);
}

void builtin_write_status(const struct subject *subject, GString *out)
{
    const struct builtin *self = (const struct builtin *)subject;
    g_autoptr(json_t) flow = describe_flow(self);
    jw_object(out);
    jw_put_json(out, "flow", flow);
    jw_key(out, "running");
    sender_write_running(self->sender, out);
    jw_object_end(out);
}

static bool builtin_command(struct subject *subject, enum subject_command command, const struct node *args,
                            GError **error)
{
    struct builtin *self = (struct builtin *)subject;
    const char *name = node_text(args, "name", NULL);
    switch (command) {
    case SUBJECT_START:
        return change_settings(self, args, error) && change_flow(self, node_get(args, "flow"), error) &&
               sender_start(self->sender, name, error);
    case SUBJECT_STOP:
        sender_stop(self->sender, name);
        return true;
    case SUBJECT_KILL:
        sender_kill(self->sender, name);
        return true;
    case SUBJECT_TRIGGER:
        return sender_trigger(self->sender, name, error);
    case SUBJECT_POST:
        return post_run(self->world->loop, self->world->journal,
                        sender_endpoint(self->sender, node_text(args, "path", "")), args, error);
    }
    g_assert_not_reached();
}

static bool builtin_busy(struct subject *subject)
{
    return sender_is_changing(((struct builtin *)subject)->sender);
}

static bool builtin_healthy(struct subject *subject, GError **error)
{
    const struct builtin *self = (struct builtin *)subject;
    const GError *failure = self->sender ? sender_failure(self->sender) : NULL;
    if (self->config.work_left && journal_last(self->world->journal) > *self->config.work_left)
        return fail(error, FAIL_CHECK, "the run has used up the work that it was allowed");
    return !failure || fail(error, FAIL_HARNESS, "%s", failure->message);
}

/* The rows of a run that hangs are owed as much as those of one that has failed. */
static bool builtin_finish(struct subject *subject, GError **error)
{
    const struct builtin *self = (const struct builtin *)subject;
    if (self->sender)
        sender_tell_unread(self->sender, owed_journal_unread, self->world);
    return true;
}

static void builtin_judge(struct subject *subject, struct result *result)
{
    const struct builtin *self = (const struct builtin *)subject;
    struct remedy_flow flow = {.runs_commands = !flow_plan_confine(self->plan, false, NULL),
                               .has_queues = *flow_plan_queues(self->plan) != NULL};
    if (self->config.work_left)
        *self->config.work_left -= journal_last(self->world->journal);
    /* What a loop leaves pending is not the fault, and its failure says what to do. */
    if (self->sender && !(self->feedback && feedback_has_looped(self->feedback)))
        remedy_search(&self->config, flow, self->world, result);
}

/* Names have no value yet, and any of them might be a replay ID. */
static bool stand_in(const char *name, const struct node *at, GString *out, void *data, GError **error)
{
    g_string_append_c(out, '1');
    return true;
}

/* A check of a queue or channel that is not there would pass idly. */
static bool check_expect(const struct builtin *self, const struct node *expect, GError **error)
{
    const struct node *saved = node_get(node_get(expect, "positions"), "saved");
    bool names_channels = self->sender && pattern_has_keys(saved);
    node_foreach (names_channels ? saved : NULL, entry)
        if (!sender_has_channel(self->sender, entry->key->text, entry->key, error))
            return false;
    return check_keys(node_get(expect, "queues"), "queue", flow_plan_queues(self->plan), error);
}

static bool check_step(struct builtin *self, const struct node *step, GError **error)
{
    const struct node *args = step_args(step), *name = node_get(args, "name");
    if (!(step_of(step)->flags & STEP_SUBJECT))
        return check_expect(self, node_get(step, "expect"), error);
    if (!self->sender)
        return node_fail(step, error, "`%s` needs the scenario to have a `sender`", step_of(step)->key.name);
    if (node_get(step, "post"))
        return post_check(args, error);
    if (name && !sender_has_channel(self->sender, node_text(name, NULL, ""), name, error))
        return false;
    if (!node_get(step, "start") && !node_get(step, "restart"))
        return true;
    g_autoptr(Node) settings = node_without(args, "flow");
    g_autoptr(Node) filled = template_expand_tree(settings, stand_in, NULL, error);
    return filled && change_settings(self, filled, error) && change_flow(self, node_get(args, "flow"), error);
}

static bool builtin_check(const void *config, const struct scenario *scenario, GError **error)
{
    struct sender_env env = {.loop = loop_new_virtual(WORLD_DEFAULT_CLOCK_MS)};
    env.journal = journal_new(env.loop, 0);
    struct builtin *self = builtin_new(config, scenario, env, NULL, error);
    bool ok = self != NULL;
    node_foreach (node_get(scenario->root, "steps"), entry)
        ok = ok && check_step(self, entry->value, error);
    if (self)
        builtin_close(&self->base);
    journal_free(env.journal);
    loop_free(env.loop);
    return ok;
}

const struct subject_type builtin_subject = {
    .name = "sender",
    .patience_ms = HOURS(1),
    .check = builtin_check,
    .open = builtin_open,
    .command = builtin_command,
    .busy = builtin_busy,
    .healthy = builtin_healthy,
    .finish = builtin_finish,
    .judge = builtin_judge,
    .close = builtin_close,
};

#include "sender/sender.h"

#include "base/instant.h"
#include "sender/channel.h"
#include "sender/source/source.h"
#include "sender/url.h"
#include "wire/entry.h"

#define DEFAULT_LOGIN_URL "https://login.salesforce.com"

struct channel_slot {
    struct settings *settings; /* for the next start */
    struct channel *channel;   /* NULL while stopped */

    /* For `on_missed`. */
    const struct sender_env *env;
    int64_t started_ms;
    struct timer missed;
};

struct sender {
    struct sender_env env;
    GArray *slots;
    struct state *state;
    GError *refusal; /* of the first sign-in */

    /* These exist while any channel runs. */
    struct http_client *http;
    GHashTable *logins; /* channels that sign in alike share one */
    struct flow *flow;
    struct timer reaper;
};

#define slots_foreach(slots, slot)                                                                           \
    for (struct channel_slot *slot = (struct channel_slot *)(slots)->data;                                   \
         (slot) < (struct channel_slot *)(slots)->data + (slots)->len; (slot)++)

static bool is_meant(const struct channel_slot *slot, const char *name)
{
    return !name || strcmp(slot->settings->name, name) == 0;
}

/* Settings. */

static void clear_slot(void *slot)
{
    timer_stop(&((struct channel_slot *)slot)->missed);
    settings_unref(((struct channel_slot *)slot)->settings);
}

static bool add_slot(GArray *slots, const struct node *given, GError **error)
{
    struct channel_slot added = {settings_read(NULL, given, error)};
    if (!added.settings)
        return false;
    bool is_taken = false;
    slots_foreach(slots, slot)
    {
        is_taken |= is_meant(slot, added.settings->name);
    }
    g_array_append_val(slots, added);
    return !is_taken || node_fail(given, error, "two channels are called \"%s\"; give each its own \"name\"",
                                  added.settings->name);
}

static GArray *read_slots(const struct node *settings, GError **error)
{
    g_autoptr(GArray) slots = g_array_sized_new(false, false, sizeof(struct channel_slot), 1);
    g_array_set_clear_func(slots, clear_slot);
    if (!node_is(settings, NODE_LIST))
        return add_slot(slots, settings, error) ? g_steal_pointer(&slots) : NULL;
    node_foreach (settings, entry)
        if (!add_slot(slots, entry->value, error))
            return NULL;
    return slots->len > 0 || node_fail(settings, error, "the sender needs at least one channel")
               ? g_steal_pointer(&slots)
               : NULL;
}

bool sender_check(const struct node *settings, GError **error)
{
    g_autoptr(GArray) slots = read_slots(settings, error);
    return slots != NULL;
}

bool sender_change(struct sender *sender, const char *name, const struct node *changes, GError **error)
{
    slots_foreach(sender->slots, slot)
    {
        if (!is_meant(slot, name))
            continue;
        struct settings *changed = settings_read(slot->settings, changes, error);
        if (!changed)
            return false;
        settings_unref(slot->settings);
        slot->settings = changed;
    }
    return true;
}

void sender_change_flow(struct sender *sender, const struct flow_plan *plan)
{
    sender_kill(sender, NULL);
    sender->env.plan = plan;
}

void sender_write_running(const struct sender *sender, GString *out)
{
    jw_array(out);
    slots_foreach(sender->slots, slot)
    {
        if (!slot->channel || slot->channel->phase == CHANNEL_ENDED)
            continue;
        g_autoptr(json_t) settings = node_to_json(slot->channel->settings->node);
        jw_json(out, settings);
    }
    jw_array_end(out);
}

bool sender_has_channel(const struct sender *sender, const char *name, const struct node *where,
                        GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    slots_foreach(sender->slots, slot)
    {
        if (is_meant(slot, name))
            return true;
        g_ptr_array_add(names, (char *)slot->settings->name);
    }
    g_ptr_array_add(names, NULL);
    return node_fail_unknown(where, error, "channel", name, (const char *const *)names->pdata);
}

static void on_failure(void *data);

struct sender *sender_new(const struct sender_env *env, const struct node *settings, GError **error)
{
    g_autoptr(GArray) slots = read_slots(settings, error);
    struct state *state = slots ? state_open(env->state_path, error) : NULL;
    if (!state)
        return NULL;
    struct sender *sender = g_new(struct sender, 1);
    *sender = (struct sender){.env = *env, .slots = g_steal_pointer(&slots), .state = state};
    state_on_failure(state, on_failure, sender);
    if (env->simulated)
        sender->env.pinned = sender->env.triggered = sender->env.traced = true;
    return sender;
}

void sender_free(struct sender *sender)
{
    sender_kill(sender, NULL);
    g_array_unref(sender->slots);
    state_close(sender->state);
    g_clear_error(&sender->refusal);
    g_free(sender);
}

/* What running channels share. */

static const char *login_url_of(const struct sender *sender, const struct settings *settings)
{
    if (settings->login_url)
        return settings->login_url;
    return sender->env.login_url ? sender->env.login_url : DEFAULT_LOGIN_URL;
}

static void on_first_refused(const char *error, void *data)
{
    struct sender *sender = data;
    if (!sender->refusal)
        fail(&sender->refusal, FAIL_INPUT, "the org refused the sign-in: %s", error);
    on_failure(sender);
}

static struct login *login_for(struct sender *sender, const struct settings *settings)
{
    struct login_options options = {
        .loop = sender->env.loop,
        .http = sender->http,
        .url = login_url_of(sender, settings),
        .pinned_url = sender->env.pinned ? sender->env.login_url : NULL,
        .api_version = settings->api_version,
        .credentials = sender->env.credentials,
        .user_alias = settings->user_alias,
        .client_alias = settings->client_alias,
        .pauses_after_refusal = channel_has_safeguards(&sender->env, settings),
        .on_first_refused = sender->env.simulated ? NULL : on_first_refused,
        .data = sender,
    };
    g_autofree char *key =
        g_strjoin("\n", options.url, options.api_version, options.client_alias, options.user_alias, NULL);
    struct login *login = g_hash_table_lookup(sender->logins, key);
    if (!login) {
        login = login_new(&options);
        g_hash_table_insert(sender->logins, g_steal_pointer(&key), login);
    }
    return login;
}

static void free_login(void *login)
{
    login_free(login);
}

static void release_if_idle(struct sender *sender)
{
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel)
            return;
    }
    timer_stop(&sender->reaper);
    g_clear_pointer(&sender->flow, flow_free);
    g_clear_pointer(&sender->logins, g_hash_table_unref);
    g_clear_pointer(&sender->http, http_client_free);
}

static void log_pause(unsigned status, int64_t pause_ms, void *data)
{
    struct journal *journal = ((struct sender *)data)->env.journal;
    g_autofree char *pause = instant_format_duration(pause_ms);
    g_autofree char *text =
        g_strdup_printf("A server answered %u with Retry-After, so it gets no request for %s", status, pause);
    GString *entry = journal_begin(journal, ENTRY_LOG);
    jw_put_string(entry, "level", "warning");
    jw_put_string(entry, "text", text);
    journal_end(journal);
}

struct flow *sender_flow(struct sender *sender, GError **error)
{
    if (sender->flow)
        return sender->flow;
    const struct sender_env *env = &sender->env;
    const struct settings *first = g_array_index(sender->slots, struct channel_slot, 0).settings;
    sender->http = http_client_new(env->loop, env->ca_file);
    if (channel_has_safeguards(env, first))
        http_client_honour_retry_after(sender->http, log_pause, sender);
    sender->logins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_login);
    struct flow_env flow_env = {
        .loop = env->loop,
        .journal = env->journal,
        .http = sender->http,
        .state = sender->state,
        .login = login_for(sender, first),
        .credentials = env->credentials,
        .target_url = env->target_url,
        .simulated = env->simulated,
    };
    sender->flow = flow_new(env->plan, &flow_env, error);
    if (!sender->flow)
        release_if_idle(sender);
    return sender->flow;
}

/* Starting. */

static bool check_alias(const struct sender *sender, const struct settings *settings, const char *key,
                        const char *alias, GError **error)
{
    if (!alias || credentials_find(sender->env.credentials, alias))
        return true;
    /* The alias is not quoted: it may be a secret, typed in by mistake. */
    const struct node *given = node_get(settings->node, key);
    return node_fail(given ? given : settings->node, error,
                     "\"%s\"%s%s%s is not the alias of a deployed credential", key,
                     given ? "" : " (by default ", given ? "" : alias, given ? "" : ")");
}

static bool check_ready(const struct sender *sender, const struct settings *settings, GError **error)
{
    const struct sender_env *env = &sender->env;
    if (settings_have(settings, TRAIT_HTTPS))
        return check_alias(sender, settings, "httpsCredential", settings->https_alias, error);
    if (settings_have(settings, TRAIT_CUSTOM_REPLAY) && !settings->replay_id)
        return node_fail(node_get(settings->node, "replayId"), error,
                         "\"replayId\" names nothing that has a value yet");
    if (settings_have(settings, TRAIT_SCHEDULED) && !settings->schedule && !env->triggered)
        return node_fail(settings->node, error, "this channel needs \"scheduler\"");
    if (settings_have(settings, TRAIT_PUBSUB) && !settings->pubsub_endpoint && !env->pubsub_endpoint &&
        url_is_loopback(login_url_of(sender, settings)))
        return node_fail(settings->node, error,
                         "an org on this machine needs \"pubsubEndpoint\", whose default is Salesforce's");
    return check_alias(sender, settings, "clientCredential", settings->client_alias, error) &&
           check_alias(sender, settings, "userCredential", settings->user_alias, error);
}

static void on_missed(void *data);

static void await_missed_run(struct channel_slot *slot, int64_t after_ms)
{
    const struct settings *settings = slot->settings;
    bool has_runs = slot->env->on_missed && settings_have(settings, TRAIT_QUERIES) && settings->schedule;
    int64_t next_ms =
        has_runs ? schedule_next(settings->schedule, slot->started_ms, after_ms) : SCHEDULE_NEVER;
    if (next_ms != SCHEDULE_NEVER)
        timer_start_at(slot->env->loop, &slot->missed, next_ms, on_missed, slot);
}

static void on_missed(void *data)
{
    struct channel_slot *slot = data;
    slot->env->on_missed(slot->settings, NULL, slot->env->data);
    await_missed_run(slot, loop_calendar_ms(slot->env->loop) + HOURS(1) - 1);
}

static void end_channel(const struct sender *sender, struct channel_slot *slot)
{
    if (!slot->channel)
        return;
    slot->env = &sender->env;
    slot->started_ms = slot->channel->started_ms;
    g_clear_pointer(&slot->channel, channel_free);
    await_missed_run(slot, loop_calendar_ms(sender->env.loop));
}

static void reap(void *data)
{
    struct sender *sender = data;
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel && (slot->channel->phase == CHANNEL_ENDED || sender_failure(sender)))
            end_channel(sender, slot);
    }
    release_if_idle(sender);
}

static void on_channel_end(void *data)
{
    struct sender *sender = data;
    timer_start(sender->env.loop, &sender->reaper, 0, reap, sender);
}

/* Without a channel, whoever took the flow from sender_flow() still needs it. */
static void on_failure(void *data)
{
    struct sender *sender = data;
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel)
            on_channel_end(sender);
    }
}

static bool is_due(const struct channel_slot *slot, const char *name)
{
    return !slot->channel && is_meant(slot, name) && (name || slot->settings->enabled);
}

/* A refusal reaches on_first_refused(), and the first run meets any other trouble again. */
static void ignore_reply(const struct login_reply *reply, void *user)
{
}

bool sender_start(struct sender *sender, const char *name, GError **error)
{
    slots_foreach(sender->slots, slot)
    {
        if (is_due(slot, name) && !check_ready(sender, slot->settings, error))
            return false;
    }
    if (!sender_flow(sender, error))
        return false;
    slots_foreach(sender->slots, slot)
    {
        if (!is_due(slot, name))
            continue;
        struct channel_env env = {.sender = &sender->env,
                                  .state = sender->state,
                                  .flow = sender->flow,
                                  .login = login_for(sender, slot->settings),
                                  .on_end = on_channel_end,
                                  .data = sender};
        timer_stop(&slot->missed);
        slot->channel = channel_start(&env, slot->settings, error);
        if (!slot->channel)
            return false;
        /* A wrong password must show now, and not at the first run, which may be hours away. */
        if (!sender->env.triggered && settings_have(slot->settings, TRAIT_SCHEDULED))
            login_sign_in(env.login, ignore_reply, NULL);
    }
    return !sender_failure(sender) || fail(error, FAIL_HARNESS, "%s", sender_failure(sender)->message);
}

/* While it runs. */

void sender_stop(struct sender *sender, const char *name)
{
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel && is_meant(slot, name))
            channel_stop(slot->channel);
    }
    release_if_idle(sender);
}

void sender_kill(struct sender *sender, const char *name)
{
    slots_foreach(sender->slots, slot)
    {
        if (is_meant(slot, name))
            end_channel(sender, slot);
    }
    release_if_idle(sender);
}

bool sender_is_changing(const struct sender *sender)
{
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel && slot->channel->phase != CHANNEL_RUNNING)
            return true;
    }
    return false;
}

unsigned sender_trigger(struct sender *sender, const char *name, GError **error)
{
    unsigned fired = 0;
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel && is_meant(slot, name))
            fired += channel_trigger(slot->channel);
    }
    if (!fired)
        fail(error, FAIL_CHECK, "no running channel polls or queries, so there is nothing to trigger");
    return fired;
}

void sender_tell_unread(const struct sender *sender, sender_owed_fn *tell, void *data)
{
    slots_foreach(sender->slots, slot)
    {
        if (slot->channel && slot->channel->kind->tell_unread)
            slot->channel->kind->tell_unread(slot->channel->source, tell, data);
    }
}

struct endpoint *sender_endpoint(const struct sender *sender, const char *path)
{
    slots_foreach(sender->slots, slot)
    {
        struct endpoint *endpoint = slot->channel ? https_endpoint(slot->channel) : NULL;
        if (endpoint && (!path || endpoint_serves(endpoint, path)))
            return endpoint;
    }
    return NULL;
}

const GError *sender_failure(const struct sender *sender)
{
    return sender->refusal ? sender->refusal : state_failure(sender->state);
}

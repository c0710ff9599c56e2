#include "sender/channel.h"

#include "base/instant.h"
#include "sender/source/source.h"
#include "sender/xml.h"
#include "wire/entry.h"

enum { STOP_GRACE_MS = 120000 };

struct channel_message {
    GList link;
    struct channel *channel;
    struct flow_run *run;
    bool is_error;
    char key[];
};

/* The journal. */

GString *channel_entry(struct channel *channel, const char *kind)
{
    GString *entry = journal_begin(channel->env.sender->journal, kind);
    jw_put_string(entry, "channel", channel->settings->name);
    return entry;
}

void channel_entry_end(struct channel *channel)
{
    journal_end(channel->env.sender->journal);
}

void channel_log(struct channel *channel, enum log_level level, const char *format, ...)
{
    if (level < channel->settings->log_level)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GString *entry = channel_entry(channel, ENTRY_LOG);
    jw_put_string(entry, "level", log_level_names[level]);
    jw_put_string(entry, "text", text);
    channel_entry_end(channel);
}

void channel_report_run(struct channel *channel, const char *status, const struct run_tally *tally,
                        const char *text)
{
    GString *entry = channel_entry(channel, ENTRY_RUN);
    jw_put_string(entry, "status", status);
    jw_put_integer(entry, "records", tally->records);
    jw_put_integer(entry, "messages", tally->messages);
    jw_put_integer(entry, "failedMessages", tally->failed_messages);
    jw_put_optional(entry, "text", text);
    channel_entry_end(channel);
}

static void trace_message(struct channel_message *accepted, const struct source_message *given,
                          const GString *body)
{
    struct channel *channel = accepted->channel;
    GString *entry = channel_entry(channel, ENTRY_RECEIVED);
    jw_put_string(entry, "message", flow_run_id(accepted->run));
    jw_put_optional(entry, "replayId", given->replay_id);
    jw_put_optional(entry, "eventId", given->event_id);
    jw_put_object(entry, "headers");
    for (const char *const *header = given->headers; header && *header; header += 2)
        jw_put_string(entry, header[0], header[1]);
    jw_object_end(entry);
    jw_put_string(entry, "body", body->str);
    channel_entry_end(channel);
    if (given->rows) {
        entry = channel_entry(channel, ENTRY_SELECTED);
        jw_put_string(entry, "message", flow_run_id(accepted->run));
        jw_raw(entry, given->rows->str, given->rows->len);
        channel_entry_end(channel);
    }
    channel_log(channel, LOG_DEBUG, "Message %s enters the flow%s%s", flow_run_id(accepted->run),
                given->replay_id ? " with replay ID " : "", given->replay_id ? given->replay_id : "");
    channel_log(channel, LOG_TRACE, "Message %s has the body %s", flow_run_id(accepted->run), body->str);
}

/* Starting and ending. */

static void end(void *data)
{
    struct channel *channel = data;
    channel->phase = CHANNEL_ENDED;
    timer_stop(&channel->alarm);
    timer_stop(&channel->grace);
    channel->env.on_end(channel->env.data);
}

static void end_if_idle(struct channel *channel)
{
    if (channel->source_stopped && channel->messages.length == 0)
        end(channel);
}

static void on_alarm(void *data);

static bool set_alarm(struct channel *channel)
{
    int64_t next_ms =
        schedule_next(channel->settings->schedule, channel->started_ms, loop_calendar_ms(channel->loop));
    if (next_ms == SCHEDULE_NEVER)
        return false;
    char text[INSTANT_SIZE];
    channel_log(channel, LOG_DEBUG, "The next run is at %s", instant_format(next_ms, text));
    timer_start_at(channel->loop, &channel->alarm, next_ms, on_alarm, channel);
    return true;
}

static void on_alarm(void *data)
{
    set_alarm(data);
    channel_trigger(data);
}

bool channel_trigger(struct channel *channel)
{
    if (!settings_have(channel->settings, TRAIT_SCHEDULED) || channel->phase >= CHANNEL_STOPPING)
        return false;
    channel->kind->fire(channel->source);
    return true;
}

static const struct source_kind *kind_for(const struct settings *settings)
{
    if (settings_have(settings, TRAIT_HTTPS))
        return &https_source;
    return settings_have(settings, TRAIT_QUERIES) ? &query_source : &feed_source;
}

bool channel_has_safeguards(const struct sender_env *env, const struct settings *settings)
{
    return node_boolean(settings->node, "safeguards", !env->simulated);
}

struct channel *channel_start(const struct channel_env *env, struct settings *settings, GError **error)
{
    struct channel *channel = g_new(struct channel, 1);
    *channel = (struct channel){
        .env = *env,
        .loop = env->sender->loop,
        .settings = settings_ref(settings),
        .call_options = g_strconcat("client=", settings->name, NULL),
        .traced = env->sender->traced || settings->log_level <= LOG_DEBUG,
        .safeguards = channel_has_safeguards(env->sender, settings),
        .kind = kind_for(settings),
        .started_ms = loop_calendar_ms(env->sender->loop),
        .body = g_string_new(NULL),
    };
    g_autoptr(json_t) shown = node_to_json(settings->node);
    GString *entry = channel_entry(channel, ENTRY_STARTED);
    jw_put_json(entry, "settings", shown);
    jw_put_boolean(entry, "safeguards", channel->safeguards);
    channel_entry_end(channel);

    if (env->sender->on_owed && settings_have(settings, TRAIT_EVENTS))
        env->sender->on_owed(settings, NULL, env->sender->data);

    channel->source = channel->kind->start(channel, error);
    if (!channel->source)
        g_clear_pointer(&channel, channel_free);
    else if (settings->schedule && !set_alarm(channel))
        channel_report(channel, ERROR_POLLING, "SCHEDULE_EXPIRED",
                       "The scheduled day has passed, so nothing will run");
    return channel;
}

void channel_ready(struct channel *channel)
{
    if (channel->phase == CHANNEL_STARTING)
        channel->phase = CHANNEL_RUNNING;
}

void channel_stop(struct channel *channel)
{
    if (channel->phase >= CHANNEL_STOPPING)
        return;
    channel->phase = CHANNEL_STOPPING;
    if (channel->messages.length > 0)
        channel_log(channel, LOG_INFO, "Stopping once the messages in the flow have ended: %u",
                    channel->messages.length);
    timer_stop(&channel->alarm);
    timer_start(channel->loop, &channel->grace, STOP_GRACE_MS, end, channel);
    channel->kind->stop(channel->source);
}

void channel_source_stopped(struct channel *channel)
{
    channel->source_stopped = true;
    end_if_idle(channel);
}

void channel_free(struct channel *channel)
{
    bool killed = !channel->source_stopped || channel->messages.length > 0;
    if (channel->source)
        channel->kind->destroy(channel->source);
    for (GList *link; (link = g_queue_pop_head_link(&channel->messages));) {
        flow_abandon(channel->env.flow, link->data);
        g_free(link->data);
    }
    jw_put_boolean(channel_entry(channel, ENTRY_STOPPED), "killed", killed);
    channel_entry_end(channel);
    timer_stop(&channel->alarm);
    timer_stop(&channel->grace);
    g_string_free(channel->body, true);
    g_free(channel->call_options);
    settings_unref(channel->settings);
    g_free(channel);
}

/* Messages. */

bool channel_has_room(const struct channel *channel)
{
    return channel->phase < CHANNEL_STOPPING && channel->messages.length < channel->settings->concurrency;
}

bool channel_store(struct channel *channel)
{
    bool stored = state_commit(channel->env.state, NULL);
    if (!stored)
        end(channel);
    return stored;
}

static const GString *format_body(struct channel *channel, const struct source_message *given)
{
    const struct settings *settings = channel->settings;
    if (!settings->xml && !settings->pretty)
        return given->json;
    g_string_truncate(channel->body, 0);
    if (settings->xml)
        xml_write(channel->body, given->xml_root, (struct span){given->json->str, given->json->len},
                  settings->pretty);
    else
        jw_pretty(channel->body, given->json->str, given->json->len, ": ");
    return channel->body;
}

static struct channel_message *accept_message(struct channel *channel, const struct source_message *given,
                                              bool is_error)
{
    const struct settings *settings = channel->settings;
    const GString *body = format_body(channel, given);
    const char *key = given->key ? given->key : "";
    size_t key_size = strlen(key) + 1;
    struct channel_message *accepted = g_malloc(sizeof *accepted + key_size);
    *accepted = (struct channel_message){.link.data = accepted, .channel = channel, .is_error = is_error};
    memcpy(accepted->key, key, key_size);
    struct flow_message message = {
        .channel = settings->name,
        .key = given->key,
        .content_type = settings->xml ? "application/xml" : "application/json",
        .body = body->str,
        .body_size = body->len,
        .headers = given->headers,
        .redelivered = !is_error && settings_have(settings, TRAIT_MANAGED),
    };
    accepted->run = flow_accept(channel->env.flow, &message, accepted, NULL);
    if (!accepted->run) {
        g_free(accepted);
        end(channel);
        return NULL;
    }
    g_queue_push_tail_link(&channel->messages, &accepted->link);
    if (channel->traced)
        trace_message(accepted, given, body);
    return accepted;
}

struct channel_message *channel_accept(struct channel *channel, const struct source_message *given)
{
    return accept_message(channel, given, false);
}

static void on_outcome(const struct flow_outcome *outcome, void *user)
{
    g_autofree struct channel_message *accepted = user;
    struct channel *channel = accepted->channel;
    g_queue_unlink(&channel->messages, &accepted->link);
    if (!accepted->is_error)
        channel->kind->finished(channel->source, accepted->key, outcome->completed);
    else if (!channel->reporting && channel->kind->resume)
        channel->kind->resume(channel->source);
    end_if_idle(channel);
}

void channel_launch(struct channel_message *accepted)
{
    if (accepted)
        flow_start(accepted->run, on_outcome);
}

/* Errors. */

static void launch_error(struct channel *channel, const char *type, const char *code, const char *text)
{
    const char *subscription = channel->settings->subscription;
    g_autoptr(GString) json = g_string_new("{");
    jw_put_string(json, "channel", subscription);
    jw_put_object(json, "error");
    jw_put_string(json, "type", type);
    jw_put_string(json, "code", code);
    jw_put_string(json, "message", text);
    jw_put_instant(json, "timestamp", loop_calendar_ms(channel->loop));
    g_string_append(json, "}}");
    const char *headers[] = {"CamelSalesforceErrorEvent", "true", "CamelSalesforceChannel", subscription,
                             NULL};
    channel->reporting = true;
    channel_launch(accept_message(channel, &(struct source_message){json, "ErrorEvent", headers}, true));
    channel->reporting = false;
}

void channel_report(struct channel *channel, enum error_type type, const char *code, const char *format, ...)
{
    static const char *const type_names[] = {"subscription", "connection", "replay", "decoding", "polling"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    GString *entry = channel_entry(channel, ENTRY_ERROR);
    jw_put_string(entry, "type", type_names[type]);
    jw_put_string(entry, "code", code);
    jw_put_string(entry, "text", text);
    channel_entry_end(channel);
    if (channel->settings->errors_as_events && channel->phase < CHANNEL_STOPPING)
        launch_error(channel, type_names[type], code, text);
}

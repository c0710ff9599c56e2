/* One running channel: a source, the scheduler that fires it, and the way its messages and errors reach the
 * flow.
 *
 * A channel is never freed from a callback. Once it has ended it says so through `on_end`, and does nothing
 * more. */
#pragma once

#include "base/journal.h"
#include "sender/flow/flow.h"
#include "sender/sender.h"
#include "sender/session.h"
#include "sender/settings.h"
#include "sender/state.h"

struct channel;

/* What each kind of source does. `source` is what `start` returned. */
struct source_kind {
    void *(*start)(struct channel *channel, GError **error);
    void (*fire)(void *source); /* the scheduler's time has come */
    /* One of its messages has ended, perhaps still inside channel_launch(). `key` is the message's own. */
    void (*finished)(void *source, const char *key, bool completed);
    void (*resume)(void *source); /* an error event has left the flow, which makes room; may be NULL */
    void (*stop)(void *source);   /* it calls channel_source_stopped() when it has */
    void (*destroy)(void *source);
    void (*tell_unread)(void *source, sender_owed_fn *tell, void *data); /* may be NULL */
};

/* All borrowed. */
struct channel_env {
    const struct sender_env *sender;
    struct state *state;
    struct flow *flow;
    struct login *login;
    loop_callback *on_end;
    void *data;
};

enum channel_phase { CHANNEL_STARTING, CHANNEL_RUNNING, CHANNEL_STOPPING, CHANNEL_ENDED };

struct channel {
    struct channel_env env;
    struct loop *loop;
    struct settings *settings;
    char *call_options; /* the value of Sforce-Call-Options, by which the org knows the channel */
    bool traced;        /* whether each event gets its journal entries, which costs more than all else */
    bool safeguards;    /* whether it does more than the adapter's guide promises, so as to lose nothing */

    enum channel_phase phase;
    const struct source_kind *kind;
    void *source;
    bool source_stopped;
    int64_t started_ms;
    struct timer alarm, grace;

    GQueue messages; /* the messages in the flow */
    bool reporting;  /* an error event is being launched */
    GString *body;   /* scratch */
};

/* A message as a source makes it. All borrowed. */
struct source_message {
    const GString *json;
    const char *xml_root; /* the element that stands for `json` in XML */
    const char *const *headers;
    const char *key;                  /* the same for each delivery of one event; or NULL */
    const char *replay_id, *event_id; /* or NULL */
    const GString *rows;              /* as from page_write(), or NULL */
};

/* The five kinds of error in receiving. */
enum error_type { ERROR_SUBSCRIPTION, ERROR_CONNECTION, ERROR_REPLAY, ERROR_DECODING, ERROR_POLLING };

struct channel_message;

/* Whether a channel with these settings does more than the adapter's guide promises. */
bool channel_has_safeguards(const struct sender_env *env, const struct settings *settings);

struct channel *channel_start(const struct channel_env *env, struct settings *settings, GError **error);
void channel_stop(struct channel *channel);
void channel_free(struct channel *channel); /* a kill, unless it has ended */

/* Fires the scheduler now. False if the channel has none, or is stopping. */
bool channel_trigger(struct channel *channel);

/* For sources. */

void channel_ready(struct channel *channel); /* it has subscribed, or failed to */
void channel_source_stopped(struct channel *channel);

/* Whether another message may enter the flow now. */
bool channel_has_room(const struct channel *channel);

/* Puts a message in the message log, in the caller's transaction if there is one. channel_launch() must
 * follow. If the state cannot be written the channel ends, and the result is NULL. */
struct channel_message *channel_accept(struct channel *channel, const struct source_message *given);
void channel_launch(struct channel_message *accepted); /* takes NULL */

/* Commits a transaction of the state, and ends the channel if that fails. */
bool channel_store(struct channel *channel);

/* Opens a journal entry with the channel's name in it. */
GString *channel_entry(struct channel *channel, const char *kind);
void channel_entry_end(struct channel *channel);

void channel_log(struct channel *channel, enum log_level level, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Journals an error and, if the settings say so, sends it into the flow. The source is not called back from
 * here. */
void channel_report(struct channel *channel, enum error_type type, const char *code, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* How a poll or a scheduled query went. */
struct run_tally {
    int64_t records, messages, failed_messages;
};

void channel_report_run(struct channel *channel, const char *status, const struct run_tally *tally,
                        const char *text);

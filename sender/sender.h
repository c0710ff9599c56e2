/* The sender: channels that each take events or records from an org and hand them to one flow.
 *
 * A sender outlives its stops, kills and restarts, and so does its state; all else is made anew at each
 * start. Where a function takes a channel's `name`, NULL means every channel. What happens is told by the
 * journal alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct credentials;
struct endpoint;
struct flow;
struct flow_plan;
struct journal;
struct loop;
struct node;

struct sender;
struct settings;
struct shape;
struct tls_authority;

/* One channel's settings, for the reference page and the JSON Schema. Since keys and values may also be typed
 * as the screens label them, check a file's `sender` key with sender_check() and not with this. */
extern const struct shape sender_shape;

/* `soql` is the saved query, if the channel has read it. It may journal. */
typedef void sender_owed_fn(const struct settings *settings, const char *soql, void *data);

/* What a sender works with. The struct is copied; what it points to is borrowed and must outlive the sender.
 */
struct sender_env {
    struct loop *loop;
    struct journal *journal;

    const struct flow_plan *plan;
    const struct credentials *credentials;
    const char *state_path;                  /* NULL keeps the state in memory */
    const char *target_url;                  /* or NULL */
    const struct tls_authority *certificate; /* for https channels; NULL serves them without TLS */

    /* The connection of a channel whose settings give none; each may be NULL. */
    const char *login_url;
    const char *pubsub_endpoint; /* HOST:PORT over TLS, or http://HOST:PORT without */
    const char *ca_file;         /* trusted besides the system's authorities */

    /* Under a scenario: mail is only recorded, and every request goes to the connection above, whatever
     * settings say. */
    bool simulated;
    bool pinned;    /* every request goes to the connection above, as when simulated */
    bool triggered; /* sender_trigger() will be called, so a channel needs no scheduler, as when simulated */
    bool traced;    /* journals every event, as a simulated sender does, whatever the log level */

    /* Optional. Tells of something that a channel should read: its events when it starts, or its rows after a
     * run that did not complete. */
    sender_owed_fn *on_owed;
    /* Optional. Tells that a query's time has come while its channel is stopped, at most once an hour. */
    sender_owed_fn *on_missed;
    void *data;
};

/* Checks the `sender` key of a file: a mapping, or a list of them for several channels. Has no effect. */
bool sender_check(const struct node *settings, GError **error);

/* Makes a sender with every channel stopped. `settings` must outlive it. Opens the state, and nothing else.
 */
struct sender *sender_new(const struct sender_env *env, const struct node *settings, GError **error);

/* Ends everything as sender_kill() does, and closes the state. */
void sender_free(struct sender *sender);

/* Changes settings from the next start on. `changes` is a mapping of settings, where null restores a default,
 * and must outlive the sender; a `name` in it is passed over. A sender that is never started can so check a
 * scenario's steps. */
bool sender_change(struct sender *sender, const char *name, const struct node *changes, GError **error);

/* Kills every channel, and gives them another flow from the next start on. Positions and queues are kept.
 * Borrows `plan` in place of the one before. */
void sender_change_flow(struct sender *sender, const struct flow_plan *plan);

/* Appends a JSON array with the settings of each channel that runs, as it was started. */
void sender_write_running(const struct sender *sender, GString *out);

/* Whether there is such a channel. If not, fails at `where` with the nearest name. */
bool sender_has_channel(const struct sender *sender, const char *name, const struct node *where,
                        GError **error);

/* Starts the channels that are not running; one with `enabled: false` only if it is named. Fails on an alias
 * that is not deployed or a state that cannot be written. Trouble with the org is journalled, and tried
 * again. */
bool sender_start(struct sender *sender, const char *name, GError **error);

/* Stops in good order: takes nothing new, lets messages under way end, commits and disconnects. That takes
 * time. */
void sender_stop(struct sender *sender, const char *name);

/* Stops at once and says no goodbye. Killing every channel also ends the flow and its queues until the next
 * start. */
void sender_kill(struct sender *sender, const char *name);

/* True while a channel that was started has neither subscribed nor failed to, or one that was stopped has not
 * finished. Run the loop, timers included, until it is false. Both ends are bounded by timers. */
bool sender_is_changing(const struct sender *sender);

/* Fires the scheduler of running channels now, and returns how many. Fails, with 0, if none of them has one.
 */
unsigned sender_trigger(struct sender *sender, const char *name, GError **error);

/* Tells of each channel that is in a run of its query, and has rows yet to read or to take in. */
void sender_tell_unread(const struct sender *sender, sender_owed_fn *tell, void *data);

/* The endpoint of the running channel with `https: PATH`, or NULL. Borrowed until that channel stops. */
struct endpoint *sender_endpoint(const struct sender *sender, const char *path);

/* The flow, started now if need be, without starting any channel. Borrowed until every channel is stopped or
 * killed. */
struct flow *sender_flow(struct sender *sender, GError **error);

/* Why the sender can no longer keep its state and has stopped itself, or NULL. Borrowed. */
const GError *sender_failure(const struct sender *sender);

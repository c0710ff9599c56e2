/* The integration flow behind a sender: it takes messages, runs the steps of a flow file on each, and
 * reports how each ended.
 *
 * Invariants:
 * 1. A message is in the message log from flow_accept() until it completes. One that fails, is cut short,
 * or ends in a handler without having been delivered or queued, stays.
 * 2. `done` may run inside flow_start(), and never runs after flow_abandon() or flow_free().
 * 3. A body is parsed only when a step looks into it. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

struct credentials;
struct flow;
struct flow_plan;
struct flow_run;
struct http_client;
struct journal;
struct login;
struct loop;
struct node;
struct shape;
struct state;

/* The keys of a flow file. */
extern const struct shape flow_shape;

/* A new reference to a flow's value, with our own keys and words in place of the receiver screen's labels. */
struct node *flow_spell(const struct node *value, GError **error);

/* Checks a flow that flow_spell() has seen, and makes it ready to run. The plan must outlive its flows. */
struct flow_plan *flow_plan_new(const struct node *root, GError **error);
void flow_plan_free(struct flow_plan *plan);

/* Fails at the first step that a scenario may not take: an `http` step with an address of its own, or a
 * command or script without `allow_exec`. */
bool flow_plan_confine(const struct flow_plan *plan, bool allow_exec, GError **error);

/* The names of its queues, ending with NULL. Borrowed. */
const char *const *flow_plan_queues(const struct flow_plan *plan);

/* The node of every step, wherever it stands. Borrowed. */
const GPtrArray *flow_plan_steps(const struct flow_plan *plan);

/* What a flow works with. All of it is borrowed and must outlive the flow. */
struct flow_env {
    struct loop *loop;
    struct journal *journal;
    struct http_client *http;
    struct state *state; /* the sender's state, where the flow keeps its message log and queues */
    struct login *login; /* for the `salesforce` and `skyvva` steps */
    const struct credentials *credentials; /* for `http` steps and the mail server */
    const char *target_url;                /* where an `http` step without a `url` posts, or NULL */
    bool simulated;                        /* under a scenario: mail is recorded instead of sent */
};

/* Starts a flow: reports what an earlier process cut short, and resumes the queues. */
struct flow *flow_new(const struct flow_plan *plan, const struct flow_env *env, GError **error);

/* Ends a flow at once, as a kill does. Messages under way stay in the log or in their queue. */
void flow_free(struct flow *flow);

/* A message as a source hands it over. Everything is borrowed for the call. */
struct flow_message {
    const char *channel; /* the name of the sender's channel */
    /* The same for each delivery of one event, so that a repeat replaces its log row; or NULL. */
    const char *key;
    const char *content_type;
    const char *body;
    size_t body_size;
    const char *const *headers; /* name, value, ..., NULL; or NULL */
    bool redelivered; /* the source sends it again unless it completes, so it is logged only if it fails */
};

/* How a message ended. Valid during the callback. */
struct flow_outcome {
    const char *message_id;
    bool completed;    /* it reached the end of the flow, or of `onError` */
    bool kept;         /* it stays in the message log */
    const char *code;  /* of the error, or NULL */
    const char *error; /* why it failed, or NULL */
    const char *body;  /* the body after the last step */
    size_t body_size;
    const char *content_type;
};

typedef void flow_done_fn(const struct flow_outcome *outcome, void *user);

/* Gives the message its ID and writes it to the message log, inside the caller's transaction if
 * there is one: that is how a position and its message are stored together. The flow owns the result, which
 * waits for flow_start(). Fails only if the state cannot be written. */
struct flow_run *flow_accept(struct flow *flow, const struct flow_message *message, void *user,
                             GError **error);

/* The message's ID, which is unique within the state. Valid as long as the run. */
const char *flow_run_id(const struct flow_run *run);

/* Runs the steps, calls `done` once with the `user` of flow_accept(), and frees the run. */
void flow_start(struct flow_run *run, flow_done_fn *done);

/* Cuts short every run, started or not, that was accepted with `user`. */
void flow_abandon(struct flow *flow, const void *user);

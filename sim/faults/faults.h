/* Scripted trouble. The `fault` step arms a fault at a point; each request that reaches the point is
 * journalled and offered to the faults there, oldest first, and the first that is due fires. What then
 * happens to the call is the work of the gates beside this file. */
#pragma once

#include "base/http_server.h"
#include "base/shape.h"
#include "sim/errors.h"
#include "sim/fault_points.h"
#include "sim/part.h"

struct faults;
struct rpc_server;

/* What `cut: refuse` closes. Borrowed; any may be NULL. */
struct fault_listeners {
    struct http_server *http;
    struct rpc_server *rpc;
    struct http_server *target;
};

enum effect_kind { EFFECT_PASS, EFFECT_ERROR, EFFECT_REPLY, EFFECT_SILENCE, EFFECT_CUT };

/* What a fault does. It lives as long as the org. */
struct effect {
    enum effect_kind kind; /* EFFECT_PASS leaves only the delay and the chunks */
    unsigned fault;        /* its number: the first to be armed has 1 */
    enum fault_point point;
    bool late; /* the request takes effect first, and its reply suffers */
    int64_t delay_ms;
    size_t chunk_bytes;
    enum cut cut;
    GError *error;
    unsigned status; /* of a reply, as are the rest */
    char *body;
    const char *content_type;
    const struct node *headers;
};

/* A request at a point. All but the first member may be NULL. */
struct fault_context {
    enum fault_point point;
    const char *client;
    const struct http_exchange *exchange;
    const json_t *fields; /* what `when` sees besides the exchange */
};

/* Something open that a fault can strike between requests: a stream, or a held poll. Its owner fills in the
 * first three members. */
struct fault_watch {
    struct fault_context context;
    void (*strike)(const struct effect *effect, void *data); /* must not end any call before it returns */
    void *data;
    bool struck; /* no fault fires on it until its owner clears this */
    GList link;
};

struct faults *faults_new(const struct part_env *env, struct fault_listeners listeners);
void faults_free(struct faults *faults);

/* Resets every call that is still inside a gate, telling its owner. */
void faults_cut_all(struct faults *faults);

/* The `fault` step. The check has no effect. */
extern const struct shape fault_shape;
bool fault_check(const struct node *args, GError **error);
bool faults_arm(struct faults *faults, const struct node *args, GError **error);

/* The `heal` step. `args` may be NULL. */
extern const struct shape heal_shape;
void faults_heal(struct faults *faults, const struct node *args);

/* Appends a JSON array of the faults that can still fire or that hold up a call: {fault, point, effect,
 * text?, phase?, usesLeft? (missing for no limit), holds (calls that it delays or silences)}. */
void faults_write_status(const struct faults *faults, GString *out);

bool faults_has_fired(const struct faults *faults, unsigned number);

/* The arguments of the `index`th fault that had to fire and never did, healed or not; NULL past the last.
 * Borrowed. */
const struct node *faults_unfired(const struct faults *faults, size_t index);

/* Journals the request, and returns the effect of the fault that fires on it, or NULL. */
const struct effect *faults_at(struct faults *faults, const struct fault_context *context);

/* The keys that `when` sees in every HTTP request, and then NULL. */
extern const char *const fault_http_keys[];

/* What the matcher `when` sees of a request, as a new object. */
json_t *fault_context_describe(const struct fault_context *context, const struct node *when);

/* The content type that a scripted reply's text looks like. */
const char *effect_content_type(const char *body);

/* Whether any armed fault has a `when`, so that a context's `fields` are worth building. */
bool faults_inspect(const struct faults *faults);

/* Starts, goes on with (after each response, which `after` counts) and ends a watch. */
void faults_watch(struct faults *faults, struct fault_watch *watch);
void faults_count_response(struct faults *faults, struct fault_watch *watch);
void faults_unwatch(struct faults *faults, struct fault_watch *watch);

/* Counts a response that also ends the watch. */
void faults_count_last_response(struct faults *faults, struct fault_watch *watch);

/* Journals a `refused` entry. `replay_id` is the one that the client offered, or NULL. */
void faults_journal_refusal(struct faults *faults, const struct fault_context *context, const GError *error,
                            const char *replay_id);

/* Journals a refusal whose status or code is not that of a row of the table of errors. */
void faults_journal_status(struct faults *faults, const struct fault_context *context, int status,
                           const char *code, const char *text, const char *replay_id);

/* Appends Markdown sections that list every point and every error. */
void faults_write_reference(GString *out);

/* When faults fire. A fault is due while it has firings left, its time has not run out, and `after` matching
 * requests have passed. A listener is closed exactly while some armed fault says so. */
#include "base/journal.h"
#include "base/match.h"
#include "base/rpc_server.h"
#include "sim/faults/internal.h"
#include "sim/faults/secrets.h"
#include "wire/entry.h"

enum { MAX_FAULTS = 100000 };

#define ALWAYS INT64_MAX

struct fault {
    struct faults *faults;
    struct node *args;
    enum fault_point point;
    struct effect effect;
    const struct node *when;
    int64_t passes_left;
    int64_t firings_left; /* or ALWAYS; 0 once it is disarmed */
    int64_t lasts_ms;     /* 0 for no limit */
    struct timer end;
    bool fired;
    bool closes_listener; /* from its first firing */
};

static const struct shape point_shape = {SHAPE_WORD, .words = fault_point_names};

const struct shape fault_shape = {
    SHAPE_RECORD,
    "fault",
    .keys = SHAPE_KEYS(
        {"at", &point_shape, "The point where it strikes.", true},
        {"after", &shape_count, "How many requests pass first; on an open stream, how many responses."},
        {"times", SHAPE_EITHER_OF(&shape_positive, SHAPE_WORDS("always")),
         "How often it fires: once by default, or with `for` as often as it can."},
        {"for", &shape_duration, "How long it lasts by the calendar; with `after`, from its first firing."},
        {"when", &shape_any_map, "A matcher for the request. Other requests pass, and are not counted."},
        {"optional", &shape_boolean, "The scenario passes even if this fault never fires."}),
    .parts = SHAPE_PARTS(&effect_shape),
};

const struct shape heal_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"at", &point_shape, "Disarms only the faults at this point, instead of all."},
        {"fault", &shape_positive, "Disarms only the fault with this number. The first to be armed has 1."},
        {"release", &shape_boolean,
         "Also ends the delay of each call that waits, and resets each silenced one."}),
};

static void fault_free(void *data)
{
    struct fault *fault = data;
    timer_stop(&fault->end);
    effect_clear(&fault->effect);
    node_unref(fault->args);
    g_free(fault);
}

static struct fault *fault_read(const struct node *args, GError **error)
{
    struct fault *fault = g_new0(struct fault, 1);
    fault->args = node_ref(args);
    fault->point = (enum fault_point)node_word(args, "at", fault_point_names, 0);
    fault->when = node_is(node_get(args, "when"), NODE_MAP) ? node_get(args, "when") : NULL;
    fault->passes_left = node_integer(args, "after", 0);
    fault->lasts_ms = node_duration_ms(args, "for", 0);
    const char *times = node_text(args, "times", fault->lasts_ms ? "always" : "1");
    bool always = g_str_equal(times, "always");
    fault->firings_left = always ? ALWAYS : node_integer(args, "times", 1);
    fault->closes_listener = effect_refuses(args) && always && !fault->when;
    if (effect_read(&fault->effect, fault->point, args, error) &&
        (!fault->when || match_check(fault->when, error)))
        return fault;
    fault_free(fault);
    return NULL;
}

bool fault_check(const struct node *args, GError **error)
{
    struct fault *fault = fault_read(args, error);
    if (!fault)
        return false;
    fault_free(fault);
    return true;
}

struct faults *faults_new(const struct part_env *env, struct fault_listeners listeners)
{
    struct faults *faults = g_new0(struct faults, 1);
    faults->env = *env;
    faults->listeners = listeners;
    faults->all = g_ptr_array_new_with_free_func(fault_free);
    faults->armed = g_ptr_array_new();
    return faults;
}

void faults_cut_all(struct faults *faults)
{
    http_gates_cut_all(faults);
    rpc_gates_cut_all(faults);
}

void faults_free(struct faults *faults)
{
    faults_heal(faults, NULL);
    g_ptr_array_unref(faults->armed);
    g_ptr_array_unref(faults->all);
    g_free(faults);
}

static enum fault_transport listener_of(const struct fault *fault)
{
    enum fault_transport transport = fault_point_transport(fault->point);
    return transport == TRANSPORT_BAYEUX ? TRANSPORT_HTTP : transport;
}

/* Called when `changed` has begun or ceased to close its listener. */
static void update_listener(struct faults *faults, const struct fault *changed, bool closing)
{
    enum fault_transport listener = listener_of(changed);
    for (guint i = 0; i < faults->armed->len; i++) {
        const struct fault *other = faults->armed->pdata[i];
        if (other != changed && other->closes_listener && other->fired && listener_of(other) == listener)
            return;
    }
    const struct fault_listeners *listeners = &faults->listeners;
    struct http_server *http = listener == TRANSPORT_HTTP ? listeners->http : listeners->target;
    if (listener == TRANSPORT_GRPC && listeners->rpc)
        rpc_server_refuse(listeners->rpc, closing);
    else if (listener != TRANSPORT_GRPC && http)
        http_server_refuse(http, closing);
}

static void disarm(void *data)
{
    struct fault *fault = data;
    timer_stop(&fault->end);
    fault->firings_left = 0;
    g_ptr_array_remove(fault->faults->armed, fault);
    if (fault->closes_listener && fault->fired)
        update_listener(fault->faults, fault, false);
}

static void start_clock(struct fault *fault)
{
    struct loop *loop = fault->faults->env.loop;
    if (fault->lasts_ms && !timer_running(&fault->end))
        timer_start_at(loop, &fault->end, loop_calendar_ms(loop) + fault->lasts_ms, disarm, fault);
}

static const struct effect *fire(struct fault *fault, const char *client)
{
    struct faults *faults = fault->faults;
    GString *entry = journal_begin(faults->env.journal, ENTRY_FAULT);
    jw_put_integer(entry, "fault", fault->effect.fault);
    jw_put_string(entry, "point", fault_point_name(fault->point));
    effect_journal(entry, &fault->effect, fault->args);
    jw_put_optional(entry, "client", client);
    journal_end(faults->env.journal);

    if (fault->closes_listener && !fault->fired)
        update_listener(faults, fault, true);
    fault->fired = true;
    start_clock(fault);
    if (fault->firings_left != ALWAYS && --fault->firings_left == 0)
        disarm(fault);
    return &fault->effect;
}

static bool concerns(const struct fault *fault, const struct fault_context *context)
{
    return fault->point == context->point && (!fault->when || fault_context_matches(context, fault->when));
}

static struct fault *find_due(const struct faults *faults, const struct fault_context *context)
{
    for (guint i = 0; i < faults->armed->len; i++) {
        struct fault *fault = faults->armed->pdata[i];
        if (fault->passes_left == 0 && concerns(fault, context))
            return fault;
    }
    return NULL;
}

static void count_pass(struct faults *faults, const struct fault_context *context)
{
    for (guint i = 0; i < faults->armed->len; i++) {
        struct fault *fault = faults->armed->pdata[i];
        if (fault->passes_left > 0 && concerns(fault, context))
            fault->passes_left--;
    }
}

static void offer_watch(struct faults *faults, struct fault_watch *watch)
{
    struct fault *fault = watch->struck ? NULL : find_due(faults, &watch->context);
    if (!fault)
        return;
    watch->struck = true;
    watch->strike(fire(fault, watch->context.client), watch->data);
}

bool faults_arm(struct faults *faults, const struct node *args, GError **error)
{
    if (faults->all->len == MAX_FAULTS)
        return node_fail(args, error, "an org takes at most %d faults; reset it to arm more", MAX_FAULTS);
    struct fault *fault = fault_read(args, error);
    if (!fault)
        return false;
    fault->faults = faults;
    g_ptr_array_add(faults->all, fault);
    g_ptr_array_add(faults->armed, fault);
    fault->effect.fault = faults->all->len;
    if (fault->passes_left > 0)
        return true;
    start_clock(fault);
    for (GList *link = faults->watches.head; link; link = link->next)
        offer_watch(faults, link->data);
    if (fault->closes_listener && !fault->fired)
        fire(fault, NULL);
    return true;
}

void faults_heal(struct faults *faults, const struct node *args)
{
    struct fault_choice choice = {.point =
                                      (enum fault_point)node_word(args, "at", fault_point_names, POINT_COUNT),
                                  .number = (unsigned)MIN(node_integer(args, "fault", 0), MAX_FAULTS + 1)};
    for (guint i = faults->armed->len; i-- > 0;) {
        struct fault *fault = faults->armed->pdata[i];
        if (effect_is_chosen(&fault->effect, choice))
            disarm(fault);
    }
    if (node_boolean(args, "release", false)) {
        http_gates_release(faults, choice);
        rpc_gates_release(faults, choice);
    }
}

void faults_write_status(const struct faults *faults, GString *out)
{
    g_autofree unsigned *holds = g_new0(unsigned, faults->all->len + 1);
    http_gates_count_held(faults, holds);
    rpc_gates_count_held(faults, holds);
    jw_array(out);
    for (guint i = 0; i < faults->all->len; i++) {
        const struct fault *fault = faults->all->pdata[i];
        if (fault->firings_left == 0 && holds[fault->effect.fault] == 0)
            continue;
        jw_object(out);
        jw_put_integer(out, "fault", fault->effect.fault);
        jw_put_string(out, "point", fault_point_name(fault->point));
        effect_journal(out, &fault->effect, fault->args);
        if (fault->firings_left != ALWAYS)
            jw_put_integer(out, "usesLeft", fault->firings_left);
        jw_put_integer(out, "holds", holds[fault->effect.fault]);
        jw_object_end(out);
    }
    jw_array_end(out);
}

bool faults_has_fired(const struct faults *faults, unsigned number)
{
    g_assert(number >= 1 && number <= faults->all->len);
    return ((const struct fault *)faults->all->pdata[number - 1])->fired;
}

const struct node *faults_unfired(const struct faults *faults, size_t index)
{
    for (guint i = 0; i < faults->all->len; i++) {
        const struct fault *fault = faults->all->pdata[i];
        bool is_missed = !fault->fired && !node_boolean(fault->args, "optional", false);
        if (is_missed && index-- == 0)
            return fault->args;
    }
    return NULL;
}

const struct effect *faults_at(struct faults *faults, const struct fault_context *context)
{
    GString *entry = journal_begin(faults->env.journal, ENTRY_REQUEST);
    jw_put_string(entry, "point", fault_point_name(context->point));
    if (context->exchange) {
        jw_put_string(entry, "method", context->exchange->method);
        secrets_put_masked(entry, "path", context->exchange->path);
        jw_put_optional(entry, "message",
                        http_exchange_header(context->exchange, "SAP_MessageProcessingLogID"));
    }
    jw_put_optional(entry, "client", context->client);
    journal_end(faults->env.journal);

    struct fault *fault = find_due(faults, context);
    if (fault)
        return fire(fault, context->client);
    count_pass(faults, context);
    return NULL;
}

bool faults_inspect(const struct faults *faults)
{
    for (guint i = 0; i < faults->armed->len; i++) {
        if (((const struct fault *)faults->armed->pdata[i])->when)
            return true;
    }
    return false;
}

void faults_watch(struct faults *faults, struct fault_watch *watch)
{
    watch->link.data = watch;
    g_queue_push_tail_link(&faults->watches, &watch->link);
    offer_watch(faults, watch);
}

void faults_count_response(struct faults *faults, struct fault_watch *watch)
{
    if (watch->link.data && !watch->struck) {
        count_pass(faults, &watch->context);
        offer_watch(faults, watch);
    }
}

void faults_unwatch(struct faults *faults, struct fault_watch *watch)
{
    if (watch->link.data)
        g_queue_unlink(&faults->watches, &watch->link);
    watch->link.data = NULL;
}

void faults_count_last_response(struct faults *faults, struct fault_watch *watch)
{
    if (watch->link.data && !watch->struck)
        count_pass(faults, &watch->context);
    faults_unwatch(faults, watch);
}

void faults_journal_status(struct faults *faults, const struct fault_context *context, int status,
                           const char *code, const char *text, const char *replay_id)
{
    GString *entry = journal_begin(faults->env.journal, ENTRY_REFUSED);
    jw_put_string(entry, "point", fault_point_name(context->point));
    jw_put_integer(entry, "status", status);
    jw_put_string(entry, "code", code);
    secrets_put_masked(entry, "text", text);
    jw_put_optional(entry, "client", context->client);
    jw_put_optional(entry, "replayId", replay_id);
    journal_end(faults->env.journal);
}

void faults_journal_refusal(struct faults *faults, const struct fault_context *context, const GError *error,
                            const char *replay_id)
{
    const struct sf_row *row = sf_row_of(error);
    int status = row->family == SF_FAMILY_BAYEUX ? (int)g_ascii_strtoll(row->text, NULL, 10) : row->status;
    faults_journal_status(faults, context, status, row->code, error->message, replay_id);
}

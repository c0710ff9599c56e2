/* A gate lives as long as its stream; its owner's part may end sooner. While an effect is pending, requests
 * wait in the inbox and responses in the outbox, so a fault never reorders a call. Any callback may end the
 * call, so take_effect(), which makes several in a row, holds a reference. */
#include "sim/faults/rpc_gate.h"

#include "base/jw.h"
#include "base/rng.h"
#include "sim/faults/http_gate.h"
#include "sim/faults/internal.h"

enum { RPC_ID_LENGTH = 32, MAX_WAITING_BYTES = 16 << 20, WAITING_OVERHEAD_BYTES = 64 };

struct rpc_ending {
    int status;
    char *message;
    const char *code; /* the `error-code` trailer, or NULL for a bare status */
    bool of_headers;
};

struct rpc_gate {
    struct faults *faults;
    struct rpc_stream *stream;                  /* NULL once the call has ended */
    const struct rpc_gate_callbacks *callbacks; /* NULL once the owner's part has */
    void *data;
    GList link;
    char id[RPC_ID_LENGTH + 1];
    char *client;
    enum fault_point point; /* of the latest request */
    struct fault_watch watch;
    json_t *stream_fields;
    const struct effect *silence; /* the one that has made the whole call quiet, or NULL */

    const struct effect *effect; /* pending, or NULL */
    GBytes *request;             /* the one that it fired on; NULL if it struck the stream */
    struct timer timer;
    GQueue inbox; /* GBytes, and NULL for the half-close */
    size_t inbox_bytes;
    GQueue outbox;             /* GString */
    struct rpc_ending *ending; /* follows the outbox */
};

static void ending_free(struct rpc_ending *ending)
{
    g_free(ending->message);
    g_free(ending);
}

static void drop_output(struct rpc_gate *gate)
{
    while (gate->outbox.head)
        g_string_free(g_queue_pop_head(&gate->outbox), true);
    g_clear_pointer(&gate->ending, ending_free);
}

static void clear_gate(void *data)
{
    struct rpc_gate *gate = data;
    drop_output(gate);
    g_queue_clear_full(&gate->inbox, (GDestroyNotify)g_bytes_unref);
    g_bytes_unref(gate->request);
    json_decref(gate->stream_fields);
    g_free(gate->client);
}

static void release(struct rpc_gate *gate)
{
    g_rc_box_release_full(gate, clear_gate);
}

static void forget_owner(struct rpc_gate *gate)
{
    gate->callbacks = NULL;
    faults_unwatch(gate->faults, &gate->watch);
}

/* Tells the owner, if it is still there, and leaves the stream to the caller. */
static struct rpc_stream *close_gate(struct rpc_gate *gate)
{
    const struct rpc_gate_callbacks *callbacks = gate->callbacks;
    struct rpc_stream *stream = g_steal_pointer(&gate->stream);
    forget_owner(gate);
    timer_stop(&gate->timer);
    g_queue_unlink(&gate->faults->rpc_gates, &gate->link);
    if (callbacks && callbacks->on_gone)
        callbacks->on_gone(gate->data);
    release(gate);
    return stream;
}

/* Takes `ending`. */
static void end_now(struct rpc_gate *gate, struct rpc_ending *ending)
{
    g_autofree char *id = g_strdup(gate->id);
    g_autofree char *type = g_path_get_basename(ending->of_headers ? "Base" : gate->stream->path);
    const char *trailers[] = {"error-code",        ending->code, "rpc-id",       id, "type", type,
                              "x-sfdc-request-id", id,           "x-request-id", id, NULL};
    rpc_stream_finish(close_gate(gate), ending->status, ending->message, ending->code ? trailers : NULL);
    ending_free(ending);
}

static struct rpc_ending *ending_of_status(struct rpc_gate *gate, int status, const char *message)
{
    struct rpc_ending *ending = g_new(struct rpc_ending, 1);
    *ending = (struct rpc_ending){status, g_strdup(message)};
    if (status != 0)
        faults_journal_status(gate->faults, &(struct fault_context){gate->point, gate->client}, status, "",
                              message ? message : "", NULL);
    return ending;
}

static struct rpc_ending *ending_of_error(struct rpc_gate *gate, const GError *error, const char *replay_id)
{
    const struct sf_row *row = sf_row_of(error);
    struct rpc_ending *ending = g_new(struct rpc_ending, 1);
    *ending = (struct rpc_ending){row->status, g_strconcat(error->message, " rpcId: ", gate->id, NULL),
                                  row->code, row == sf_row(SF_GRPC_AUTH_HEADERS_INVALID)};
    faults_journal_refusal(gate->faults, &(struct fault_context){gate->point, gate->client}, error,
                           replay_id);
    return ending;
}

static void end_for_owner(struct rpc_gate *gate, struct rpc_ending *ending)
{
    forget_owner(gate);
    if (gate->effect || gate->silence)
        gate->ending = ending;
    else
        end_now(gate, ending);
}

void rpc_gate_finish(struct rpc_gate *gate, int status, const char *message)
{
    end_for_owner(gate, ending_of_status(gate, status, message));
}

void rpc_gate_fail(struct rpc_gate *gate, const GError *error, const char *replay_id)
{
    end_for_owner(gate, ending_of_error(gate, error, replay_id));
}

void rpc_gate_cut(struct rpc_gate *gate, enum cut how)
{
    forget_owner(gate);
    rpc_stream_cut(close_gate(gate), how);
}

void rpc_gates_cut_all(struct faults *faults)
{
    while (faults->rpc_gates.head)
        rpc_stream_cut(close_gate(faults->rpc_gates.head->data), CUT_RESET);
}

bool rpc_gate_ready(const struct rpc_gate *gate)
{
    return !gate->effect && !gate->silence && !rpc_stream_congested(gate->stream);
}

void rpc_gate_send(struct rpc_gate *gate, GString *message)
{
    if (gate->silence) {
        g_string_free(message, true);
    } else if (gate->effect) {
        g_queue_push_tail(&gate->outbox, message);
    } else {
        rpc_stream_send(gate->stream, message);
        faults_count_response(gate->faults, &gate->watch);
    }
}

static void take_effect(void *data);

/* Returns false if nothing is left to do but to send in chunks. */
static bool begin_effect(struct rpc_gate *gate, const struct effect *effect)
{
    if (effect->chunk_bytes)
        rpc_stream_set_chunk(gate->stream, effect->chunk_bytes);
    if (effect->kind == EFFECT_PASS && !effect->delay_ms)
        return false;
    gate->effect = effect;
    gate->watch.struck = true;
    timer_start(gate->faults->env.loop, &gate->timer, effect->delay_ms, take_effect, gate);
    return true;
}

static void admit(struct rpc_gate *gate, const uint8_t *bytes, size_t length)
{
    g_autoptr(json_t) fields = faults_inspect(gate->faults) ? json_object() : NULL;
    gate->point = gate->callbacks->point_of(bytes, length, fields, gate->data);
    if (fields)
        json_object_update_missing(fields, gate->stream_fields);
    const struct effect *effect =
        faults_at(gate->faults, &(struct fault_context){gate->point, gate->client, .fields = fields});
    if (effect && begin_effect(gate, effect)) {
        gate->request = g_bytes_new(bytes, length);
        if (!effect->late)
            return;
    }
    gate->callbacks->on_message(bytes, length, gate->data);
}

static bool is_listening(const struct rpc_gate *gate)
{
    return gate->callbacks && !gate->effect && !gate->silence;
}

static void pass_half_close(struct rpc_gate *gate)
{
    if (gate->callbacks->on_half_close)
        gate->callbacks->on_half_close(gate->data);
}

static void pass_ready(void *data)
{
    struct rpc_gate *gate = data;
    if (is_listening(gate) && gate->callbacks->on_ready && rpc_gate_ready(gate))
        gate->callbacks->on_ready(gate->data);
}

static void work_off_inbox(struct rpc_gate *gate)
{
    while (is_listening(gate) && gate->inbox.head) {
        g_autoptr(GBytes) request = g_queue_pop_head(&gate->inbox);
        if (!request) {
            pass_half_close(gate);
            continue;
        }
        gate->inbox_bytes -= g_bytes_get_size(request) + WAITING_OVERHEAD_BYTES;
        admit(gate, g_bytes_get_data(request, NULL), g_bytes_get_size(request));
    }
}

static void let_pass(struct rpc_gate *gate, GBytes *request)
{
    while (gate->outbox.head)
        rpc_stream_send(gate->stream, g_queue_pop_head(&gate->outbox));
    if (gate->ending)
        end_now(gate, g_steal_pointer(&gate->ending));
    else if (request)
        gate->callbacks->on_message(g_bytes_get_data(request, NULL), g_bytes_get_size(request), gate->data);
}

static void answer_error(struct rpc_gate *gate, const GError *error, GBytes *request)
{
    if (request && gate->callbacks && gate->callbacks->on_fault &&
        gate->callbacks->on_fault(error, g_bytes_get_data(request, NULL), g_bytes_get_size(request),
                                  gate->data))
        return;
    if (!request)
        gate->point = POINT_PUBSUB_STREAM;
    end_now(gate, ending_of_error(gate, error, NULL));
}

/* On a running subscription a silenced request is lost alone; otherwise the whole call goes quiet. */
static void fall_silent(struct rpc_gate *gate, const struct effect *effect, bool on_request)
{
    gate->watch.struck = !on_request || !gate->watch.link.data || gate->point == POINT_PUBSUB_SUBSCRIBE;
    gate->silence = gate->watch.struck ? effect : NULL;
}

static void take_effect(void *data)
{
    struct rpc_gate *gate = g_rc_box_acquire(data);
    const struct effect *effect = g_steal_pointer(&gate->effect);
    g_autoptr(GBytes) request = g_steal_pointer(&gate->request);
    gate->watch.struck = false;
    if (effect->kind != EFFECT_PASS)
        drop_output(gate);
    switch (effect->kind) {
    case EFFECT_PASS:
        let_pass(gate, effect->late ? NULL : request);
        break;
    case EFFECT_ERROR:
        answer_error(gate, effect->error, request);
        break;
    case EFFECT_REPLY:
        end_now(gate, ending_of_status(gate, (int)effect->status, effect->body));
        break;
    case EFFECT_SILENCE:
        fall_silent(gate, effect, request != NULL);
        break;
    case EFFECT_CUT:
        rpc_stream_cut(close_gate(gate), effect->cut);
        break;
    }
    work_off_inbox(gate);
    pass_ready(gate);
    release(gate);
}

static void reset(void *gate)
{
    rpc_stream_cut(close_gate(gate), CUT_RST_STREAM);
}

void rpc_gates_count_held(const struct faults *faults, unsigned *holds)
{
    for (const GList *link = faults->rpc_gates.head; link; link = link->next) {
        const struct rpc_gate *gate = link->data;
        if (gate->silence)
            holds[gate->silence->fault]++;
        else if (gate->effect)
            holds[gate->effect->fault]++;
    }
}

void rpc_gates_release(struct faults *faults, struct fault_choice choice)
{
    for (GList *link = faults->rpc_gates.head; link; link = link->next) {
        struct rpc_gate *gate = link->data;
        if (effect_is_chosen(gate->silence, choice))
            timer_start(faults->env.loop, &gate->timer, 0, reset, gate);
        else if (effect_is_chosen(gate->effect, choice))
            timer_start(faults->env.loop, &gate->timer, 0, take_effect, gate);
    }
}

static void on_message(const uint8_t *bytes, size_t length, void *data)
{
    struct rpc_gate *gate = data;
    if (is_listening(gate)) {
        admit(gate, bytes, length);
    } else if (gate->callbacks && !gate->silence) {
        g_queue_push_tail(&gate->inbox, g_bytes_new(bytes, length));
        gate->inbox_bytes += length + WAITING_OVERHEAD_BYTES;
        if (gate->inbox_bytes > MAX_WAITING_BYTES) {
            g_autoptr(GError) error = NULL;
            sf_refuse(&error, SF_GRPC_STREAM_LIMIT_TRIGGERED);
            end_now(gate, ending_of_error(gate, error, NULL));
        }
    }
}

static void on_half_close(void *data)
{
    struct rpc_gate *gate = data;
    if (is_listening(gate))
        pass_half_close(gate);
    else
        g_queue_push_tail(&gate->inbox, NULL);
}

static void on_gone(void *gate)
{
    close_gate(gate);
}

struct rpc_gate *rpc_gate_new(struct faults *faults, struct rpc_stream *stream,
                              const struct rpc_gate_callbacks *callbacks, void *data)
{
    static const struct rpc_stream_callbacks own = {on_message, on_half_close, pass_ready, on_gone};
    struct rpc_gate *gate = g_rc_box_new(struct rpc_gate);
    *gate = (struct rpc_gate){.faults = faults,
                              .stream = stream,
                              .callbacks = callbacks,
                              .data = data,
                              .link = {gate},
                              .point = POINT_PUBSUB_SUBSCRIBE};
    gate->client = call_options_client(rpc_stream_metadata(stream, "sforce-call-options"));
    rng_text(faults->env.rng, "0123456789abcdef", gate->id, RPC_ID_LENGTH);
    g_queue_push_tail_link(&faults->rpc_gates, &gate->link);
    rpc_stream_listen(stream, &own, gate);
    return gate;
}

const char *rpc_gate_id(const struct rpc_gate *gate)
{
    return gate->id;
}

const char *rpc_gate_client(const struct rpc_gate *gate)
{
    return gate->client;
}

static void strike(const struct effect *effect, void *data)
{
    struct rpc_gate *gate = data;
    gate->watch.struck = begin_effect(gate, effect);
}

void rpc_gate_opened(struct rpc_gate *gate, const char *topic)
{
    gate->stream_fields = json_pack("{s:s}", "topic", topic);
    gate->watch.context =
        (struct fault_context){POINT_PUBSUB_STREAM, gate->client, .fields = gate->stream_fields};
    gate->watch.strike = strike;
    gate->watch.data = gate;
    faults_watch(gate->faults, &gate->watch);
}

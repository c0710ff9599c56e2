/* Subscribe and ManagedSubscribe, which share their flow control.
 *
 * While there is demand, `idle` runs until the next keep-alive; while there is none, until the stream is
 * closed for want of a request. A response is the events' stored bytes, then its other fields as protobuf-c
 * packs them. */
#include "base/instant.h"
#include "base/jw.h"
#include "sim/api/pubsub/call.h"
#include "sim/bus/managed.h"

enum {
    MAX_DEMAND = 100,
    MAX_RESPONSE_BYTES = 3 << 20,
    MAX_EVENT_BYTES = (1 << 20) + 1024, /* with its IDs */
    STATUS_DEADLINE_EXCEEDED = 4,
};

static void restart_idle(struct pubsub_rpc *call);

/* Takes `message`, which holds the events so far. Both kinds of response have the same first four fields. */
static void respond(struct pubsub_rpc *call, GString *message, Eventbus__V1__CommitReplayResponse *commit)
{
    uint8_t latest[REPLAY_ID_LONG];
    Eventbus__V1__ManagedFetchResponse rest = EVENTBUS__V1__MANAGED_FETCH_RESPONSE__INIT;
    rest.latest_replay_id =
        (ProtobufCBinaryData){bus_encode_replay_id(call->org->bus, call->latest_replay_id, latest), latest};
    rest.rpc_id = (char *)rpc_gate_id(call->gate);
    rest.pending_num_requested = call->demand;
    rest.commit_response = commit;
    call_send(call, message, &rest.base);
}

static GString *take_events(struct pubsub_rpc *call)
{
    GString *message = g_string_sized_new(call->response_bytes);
    const struct event *event;
    while (call->demand && message->len + MAX_EVENT_BYTES <= MAX_RESPONSE_BYTES &&
           (event = subscription_next(call->subscription))) {
        jw_append(message, event->bytes, event->size);
        call->latest_replay_id = event->replay_id;
        call->demand--;
    }
    subscription_flush(call->subscription);
    call->response_bytes = message->len + 128;
    return message;
}

static void end_with(struct pubsub_rpc *call, enum bus_refusal failure)
{
    if (failure == BUS_MOVED) {
        call_cut(call, CUT_CLOSE, "moved");
        return;
    }
    g_autoptr(GError) error = NULL;
    call_refuse(call, failure, call->topic, &error);
    call_fail(call, error);
}

void subscribe_pump(void *data)
{
    struct pubsub_rpc *call = data;
    while (call->demand && rpc_gate_ready(call->gate) && subscription_has_next(call->subscription)) {
        respond(call, take_events(call), NULL);
        restart_idle(call);
    }
    enum bus_refusal failure = subscription_failure(call->subscription);
    if (failure)
        end_with(call, failure);
}

/* Assumption: the status and the text of the close. */
static void on_idle(void *data)
{
    struct pubsub_rpc *call = data;
    if (rpc_gate_ready(call->gate) && !call->demand) {
        call_finish(call, STATUS_DEADLINE_EXCEEDED,
                    "No FetchRequest arrived after the requested events were delivered.", "no demand");
        return;
    }
    if (rpc_gate_ready(call->gate)) {
        call->latest_replay_id = subscription_keep_alive(call->subscription);
        respond(call, g_string_new(NULL), NULL);
    }
    restart_idle(call);
}

static void restart_idle(struct pubsub_rpc *call)
{
    const struct org_timeouts *timeouts = call->org->env.timeouts;
    timer_start(call->org->env.loop, &call->idle, call->demand ? timeouts->keep_alive_ms : timeouts->fetch_ms,
                on_idle, call);
}

/* Assumption: the cap of 100 applies to the demand that is outstanding. */
static void add_demand(struct pubsub_rpc *call, int32_t count)
{
    bool resumes = !call->demand && count > 0;
    call->demand = MIN(call->demand + CLAMP(count, 0, MAX_DEMAND), MAX_DEMAND);
    if (resumes)
        restart_idle(call);
    subscribe_pump(call);
}

static struct subscription_request request_of(struct pubsub_rpc *call)
{
    return (struct subscription_request){.channel = call->topic,
                                         .transport = "pubsub",
                                         .client = rpc_gate_client(call->gate),
                                         .user = call->user,
                                         .wake = subscribe_pump,
                                         .data = call};
}

/* Notes the ID for the journal, should it be refused: in decimal if it can be read. */
static bool read_offer(struct pubsub_rpc *call, ProtobufCBinaryData id, int64_t *position, GError **error)
{
    if (!id.len)
        return sf_refuse(error, SF_GRPC_REPLAY_MISSING);
    call->offered = g_string_new(NULL);
    if (replay_id_decode(id.data, id.len, position)) {
        jw_append_integer(call->offered, *position);
        return true;
    }
    replay_id_format(call->offered, id.data, MIN(id.len, 64));
    return sf_refuse(error, SF_GRPC_REPLAY_CORRUPTED);
}

static bool open_plain(struct pubsub_rpc *call, const Eventbus__V1__FetchRequest *first, GError **error)
{
    struct topic_summary summary;
    if (!call_find_topic(call, first->topic_name, &summary, error))
        return false;
    call->topic = g_strdup(first->topic_name);
    struct subscription_request request = request_of(call);
    if (first->replay_preset == EVENTBUS__V1__REPLAY_PRESET__EARLIEST) {
        request.start = BUS_EARLIEST;
    } else if (first->replay_preset == EVENTBUS__V1__REPLAY_PRESET__CUSTOM) {
        request.start = BUS_AFTER;
        if (!read_offer(call, first->replay_id, &request.replay_id, error))
            return false;
    }

    enum bus_refusal refusal;
    call->subscription = subscription_open(call->org->bus, &request, &refusal);
    if (!call->subscription)
        return call_refuse(call, refusal, call->topic, error);
    rpc_gate_opened(call->gate, call->topic);
    return true;
}

bool pubsub_subscribe(struct pubsub_rpc *call, const void *request, GError **error)
{
    const Eventbus__V1__FetchRequest *fetch = request;
    bool only_refreshes = call->subscription && *fetch->auth_refresh && !fetch->num_requested;
    if (fetch->num_requested <= 0 && !only_refreshes)
        return sf_refuse(error, SF_GRPC_FETCH_COUNT_INVALID);
    if (call->subscription && *fetch->topic_name && !g_str_equal(fetch->topic_name, call->topic))
        return sf_refuse(error, SF_GRPC_FETCH_TOPIC_MISMATCH);
    if (!call_refresh_auth(call, fetch->auth_refresh, error) ||
        (!call->subscription && !open_plain(call, fetch, error)))
        return false;
    add_demand(call, fetch->num_requested);
    return true;
}

static void on_commit_deadline(void *data)
{
    struct pubsub_rpc *call = data;
    g_autofree char *message = g_strdup_printf("No CommitReplayRequests sent in the last %" G_GINT64_FORMAT
                                               " seconds. Closing managed subscription.",
                                               call->org->env.timeouts->commit_ms / SECONDS(1));
    call_finish(call, STATUS_DEADLINE_EXCEEDED, message, "no commit");
}

static void restart_commit_deadline(struct pubsub_rpc *call)
{
    timer_start(call->org->env.loop, &call->commit_deadline, call->org->env.timeouts->commit_ms,
                on_commit_deadline, call);
}

static enum sf_code find_managed(const struct bus *bus, const Eventbus__V1__ManagedFetchRequest *first,
                                 struct managed **managed)
{
    if (!*first->subscription_id == !*first->developer_name)
        return SF_GRPC_MANAGED_UNNAMED;
    if (*first->developer_name) {
        *managed = managed_named(bus, first->developer_name);
        return *managed ? SF_OK : SF_GRPC_MANAGED_NAME_NOT_FOUND;
    }
    size_t length = strlen(first->subscription_id);
    if (length != RECORD_ID_SHORT_LENGTH && length != RECORD_ID_LENGTH)
        return SF_GRPC_MANAGED_ID_INVALID;
    *managed = managed_with_id(bus, first->subscription_id);
    return *managed ? SF_OK : SF_GRPC_MANAGED_ID_NOT_FOUND;
}

static bool open_managed(struct pubsub_rpc *call, const Eventbus__V1__ManagedFetchRequest *first,
                         GError **error)
{
    if (first->commit_replay_id_request)
        return sf_refuse(error, SF_GRPC_MANAGED_EARLY_COMMIT);
    if (*first->auth_refresh)
        return sf_refuse(error, SF_GRPC_MANAGED_EARLY_AUTH);
    struct managed *managed = NULL;
    enum sf_code code = find_managed(call->org->bus, first, &managed);
    if (code)
        return sf_refuse(error, code);

    call->topic = g_strdup(managed->topic);
    enum bus_refusal refusal;
    call->subscription = managed_subscribe(call->org->bus, managed, request_of(call), &refusal);
    if (!call->subscription)
        return call_refuse(call, refusal, call->topic, error);
    restart_commit_deadline(call);
    rpc_gate_opened(call->gate, call->topic);
    return true;
}

/* The answer is a message of its own, with the true position and demand, since clients act on both. */
static void answer_commit(struct pubsub_rpc *call, const Eventbus__V1__CommitReplayRequest *commit,
                          const char *problem)
{
    Eventbus__V1__Error error = EVENTBUS__V1__ERROR__INIT;
    error.code = EVENTBUS__V1__ERROR_CODE__COMMIT;
    error.msg = (char *)problem;
    Eventbus__V1__CommitReplayResponse response = EVENTBUS__V1__COMMIT_REPLAY_RESPONSE__INIT;
    if (g_utf8_validate(commit->commit_request_id, -1, NULL))
        response.commit_request_id = commit->commit_request_id;
    response.replay_id = commit->replay_id;
    response.error = problem ? &error : NULL;
    response.process_time = loop_calendar_ms(call->org->env.loop);

    if (!call->latest_replay_id)
        call->latest_replay_id = subscription_position(call->subscription);
    respond(call, g_string_new(NULL), &response);
    restart_commit_deadline(call);
}

static void commit_position(struct pubsub_rpc *call, const Eventbus__V1__CommitReplayRequest *commit)
{
    int64_t position = 0;
    if (!replay_id_decode(commit->replay_id.data, commit->replay_id.len, &position))
        position = 0;
    const char *problem =
        commit->replay_id.len ? managed_commit(call->subscription, position) : "The commit has no replay ID.";
    if (problem) {
        g_autoptr(GError) refusal = NULL;
        g_autofree char *offered = g_strdup_printf("%" G_GINT64_FORMAT, position);
        sf_fail(&refusal, SF_GRPC_COMMIT_FAILED, "%s", problem);
        faults_journal_refusal(call->org->faults,
                               &(struct fault_context){POINT_PUBSUB_COMMIT, rpc_gate_client(call->gate)},
                               refusal, position ? offered : NULL);
    }
    answer_commit(call, commit, problem);
}

void subscribe_fail_commit(struct pubsub_rpc *call, const Eventbus__V1__ManagedFetchRequest *request,
                           const char *problem)
{
    answer_commit(call, request->commit_replay_id_request, problem);
    add_demand(call, request->num_requested);
}

bool pubsub_managed_subscribe(struct pubsub_rpc *call, const void *request, GError **error)
{
    const Eventbus__V1__ManagedFetchRequest *fetch = request;
    if (fetch->num_requested < 0)
        return sf_refuse(error, SF_GRPC_MANAGED_COUNT_INVALID);
    if (!fetch->num_requested && !fetch->commit_replay_id_request && !*fetch->auth_refresh)
        return sf_refuse(error, SF_GRPC_MANAGED_FETCH_INVALID);
    if ((!call->subscription && !open_managed(call, fetch, error)) ||
        !call_refresh_auth(call, fetch->auth_refresh, error))
        return false;
    if (fetch->commit_replay_id_request)
        commit_position(call, fetch->commit_replay_id_request);
    add_demand(call, fetch->num_requested);
    return true;
}

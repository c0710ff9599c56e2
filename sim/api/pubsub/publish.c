/* Publish and PublishStream. An event that is refused fails in its own result, and the rest go through. */
#include "base/rng.h"
#include "sim/api/pubsub/call.h"
#include "sim/bus/payload.h"
#include "sim/bus/schemas.h"

enum { MAX_ID_BYTES = 255, MAX_EVENTS = 10000 };

/* A result with the memory that it points into. */
struct publish_outcome {
    Eventbus__V1__PublishResult result;
    Eventbus__V1__Error error;
    struct bus_receipt receipt;
    uint8_t replay_id[REPLAY_ID_LONG];
};

static bool is_valid_id(const char *id)
{
    return strlen(id) <= MAX_ID_BYTES && g_utf8_validate(id, -1, NULL);
}

/* Assumption: the texts. An older schema of the same event is still accepted. */
static const char *find_problem(struct bus *bus, const Eventbus__V1__ProducerEvent *event,
                                const struct bus_schema *schema, const char *entity)
{
    if (!is_valid_id(event->id))
        return "The event ID must be text of at most 255 bytes.";
    if (event->payload.len > EVENT_MAX_BYTES)
        return BUS_EVENT_TOO_LARGE;
    if (!schema || !g_str_equal(schema->entity, entity))
        return "The schema ID is not one of this topic.";
    if (!avro_check(schema->avro, event->payload.data, event->payload.len, NULL))
        return "The payload could not be decoded with the schema.";
    return bus_may_publish(bus) ? NULL : BUS_OVER_PUBLISH_LIMIT;
}

static void publish_one(struct api_org *org, const Eventbus__V1__ProducerEvent *event, const char *entity,
                        struct publish_outcome *outcome)
{
    struct bus *bus = org->bus;
    const struct bus_schema *schema = bus_schema_by_id(bus, event->schema_id);
    const char *problem = find_problem(bus, event, schema, entity);
    *outcome = (struct publish_outcome){EVENTBUS__V1__PUBLISH_RESULT__INIT, EVENTBUS__V1__ERROR__INIT};
    outcome->result.correlation_key =
        *event->id && is_valid_id(event->id) ? event->id : outcome->receipt.uuid;
    if (problem) {
        rng_uuid(org->env.rng, outcome->receipt.uuid);
        outcome->error.code = EVENTBUS__V1__ERROR_CODE__PUBLISH;
        outcome->error.msg = (char *)problem;
        outcome->result.error = &outcome->error;
        return;
    }
    bus_publish_payload(bus, schema, *event->id ? event->id : NULL, event->payload.data, event->payload.len,
                        &outcome->receipt);
    outcome->result.replay_id = (ProtobufCBinaryData){
        bus_encode_replay_id(bus, outcome->receipt.replay_id, outcome->replay_id), outcome->replay_id};
}

static bool check_request(struct pubsub_rpc *call, const Eventbus__V1__PublishRequest *request,
                          GError **error)
{
    if (!call->topic) {
        if (!*request->topic_name)
            return sf_refuse(error, SF_GRPC_PUBLISH_TOPIC_EMPTY);
        if (*request->auth_refresh)
            return sf_refuse(error, SF_GRPC_PUBLISH_AUTH_REFRESH);
        call->topic = g_strdup(request->topic_name);
    }
    if (*request->topic_name && !g_str_equal(request->topic_name, call->topic))
        return sf_refuse(error, SF_GRPC_PUBLISH_TOPIC_MISMATCH);
    if (request->n_events > MAX_EVENTS)
        return sf_fail(error, SF_GRPC_PUBLISH_COUNT_INVALID, "A publish request can have at most %d events.",
                       MAX_EVENTS);
    if (!request->n_events && !*request->auth_refresh)
        return sf_refuse(error, SF_GRPC_PUBLISH_COUNT_INVALID);
    return call_refresh_auth(call, request->auth_refresh, error);
}

static void end_idle_stream(void *call)
{
    g_autoptr(GError) error = NULL;
    sf_refuse(&error, SF_GRPC_PUBLISH_IDLE);
    call_fail(call, error);
}

bool pubsub_publish(struct pubsub_rpc *call, const void *request, GError **error)
{
    const Eventbus__V1__PublishRequest *batch = request;
    struct api_org *org = call->org;
    struct topic_summary summary;
    if (!check_request(call, batch, error) || !call_find_topic(call, call->topic, &summary, error))
        return false;
    if (!summary.can_publish)
        return call_refuse(call, BUS_MALFORMED_CHANNEL, call->topic, error);
    if (!batch->n_events)
        return true;

    g_autofree struct publish_outcome *outcomes = g_new(struct publish_outcome, batch->n_events);
    g_autofree Eventbus__V1__PublishResult **results = g_new(Eventbus__V1__PublishResult *, batch->n_events);
    bus_begin(org->bus);
    for (size_t i = 0; i < batch->n_events; i++) {
        publish_one(org, batch->events[i], summary.entity, &outcomes[i]);
        results[i] = &outcomes[i].result;
    }
    bus_end(org->bus);

    if (call->method->streams)
        timer_start(org->env.loop, &call->idle, org->env.timeouts->publish_stream_ms, end_idle_stream, call);
    Eventbus__V1__PublishResponse response = EVENTBUS__V1__PUBLISH_RESPONSE__INIT;
    response.n_results = batch->n_events;
    response.results = results;
    response.schema_id = bus_schema_of(org->bus, meta_event(org->meta, summary.entity))->avro->id;
    response.rpc_id = (char *)rpc_gate_id(call->gate);
    call_reply(call, &response.base);
    return true;
}

/* From an HTTP request to its Bayeux messages: each passes its own fault point, is checked against its
 * session, and goes to the handler of its meta channel. */
#include "sim/api/cometd/internal.h"
#include "sim/api/router.h"

#define ENDPOINT "/cometd"

enum { MAX_REQUEST_BYTES = 32768 };

static const struct bayeux_operation operations[] = {
    {"/meta/connect", POINT_COMETD_CONNECT, meta_connect},
    {"/meta/handshake", POINT_COMETD_HANDSHAKE, meta_handshake},
    {"/meta/subscribe", POINT_COMETD_SUBSCRIBE, meta_subscribe},
    {"/meta/unsubscribe", POINT_COMETD_UNSUBSCRIBE, meta_unsubscribe},
    {"/meta/disconnect", POINT_COMETD_DISCONNECT, meta_disconnect},
};

bool cometd_owns_path(const char *path)
{
    return g_str_has_prefix(path, ENDPOINT) && (path[strlen(ENDPOINT)] == '/' || !path[strlen(ENDPOINT)]);
}

static void request_free(struct bayeux_request *request)
{
    json_decref(request->batch);
    g_free(request->caller);
    if (request->out)
        g_string_free(request->out, true);
    g_free(request);
}

void request_finish(struct bayeux_request *request)
{
    jw_array_end(request->out);
    http_gate_reply(request->gate, 200, SF_JSON_TYPE, g_steal_pointer(&request->out));
    request_free(request);
}

const struct auth_user *request_user(const struct bayeux_request *request, const char **token, GError **error)
{
    *token = api_bearer_token(http_exchange_header(request->exchange, "Authorization"));
    const struct auth_user *user = auth_check_token(request->cometd->org->auth, *token);
    if (user && user->api_enabled)
        return user;
    if (user)
        sf_refuse(error, SF_BAYEUX_NO_STREAMING);
    else
        sf_refuse(error, *token ? SF_BAYEUX_BAD_TOKEN : SF_BAYEUX_NO_TOKEN);
    return NULL;
}

static struct client *find_client(const struct bayeux_request *request, const json_t *message)
{
    const char *id = json_text(message, "clientId");
    return id ? g_hash_table_lookup(request->cometd->by_id, id) : NULL;
}

static bool check_session(struct bayeux_request *request, const json_t *message, struct client *client,
                          GError **error)
{
    const char *token = NULL;
    const struct auth_user *user = request_user(request, &token, error);
    if (!user)
        return false;
    if (!client)
        return sf_refuse(error,
                         json_text(message, "clientId") ? SF_BAYEUX_UNKNOWN_CLIENT : SF_BAYEUX_NO_HANDSHAKE);
    if (!http_exchange_cookie(request->exchange, BROWSER_COOKIE))
        return sf_fail_about(error, SF_BAYEUX_NO_COOKIE, client->id);
    if (user != client->user)
        return sf_refuse(error, SF_BAYEUX_OTHER_USER);
    client_use_token(client, token);
    if (!client->poll)
        client_await_return(client);
    return true;
}

static bool perform(struct bayeux_request *request, const struct message *message, GError **error)
{
    const struct bayeux_operation *operation = message->operation;
    if (!operation) /* Assumption: the words with which a publish is refused. */
        return sf_refuse(error, SF_BAYEUX_RESTRICTED);
    if (operation->handle == meta_handshake)
        return meta_handshake(request, message->json, NULL, error);
    struct client *client = find_client(request, message->json);
    return check_session(request, message->json, client, error) &&
           operation->handle(request, message->json, client, error);
}

/* A scripted error that tells the client to stop or to handshake again is made true: its session ends. */
static void answer_fault(struct bayeux_request *request, const struct message *message)
{
    const GError *error = message->fault->error;
    bool connects = message->operation->handle == meta_connect;
    if (message->fault->late && !connects) {
        size_t length = request->out->len;
        perform(request, message, NULL);
        g_string_truncate(request->out, length);
    }
    reply_refuse(request, message, error);
    struct client *client = find_client(request, message->json);
    bool disowns_client = error->code == SF_BAYEUX_UNKNOWN_CLIENT || error->code == SF_BAYEUX_DISCONNECT;
    if (client && (connects || disowns_client))
        client_expel(client, error);
}

static void serve(struct http_gate *gate, struct http_exchange *exchange, void *data)
{
    struct bayeux_request *request = data;
    request->gate = gate;
    request->out = g_string_new("[");
    for (size_t i = 0; i < request->count; i++) {
        const struct message *message = &request->messages[i];
        g_autoptr(GError) error = NULL;
        if (message->fault)
            answer_fault(request, message);
        else if (!perform(request, message, &error))
            reply_refuse(request, message, error);
    }
    if (!request->client)
        request_finish(request);
}

static void on_ended(struct http_exchange *exchange, unsigned status, void *data)
{
    struct bayeux_request *request = data;
    faults_unwatch(request->cometd->org->faults, &request->watch);
    if (request->client)
        poll_forget(request->client);
    request_free(request);
}

/* A list of one or more objects, or NULL. Salesforce also takes one bare object. */
static json_t *parse_batch(const struct http_exchange *exchange)
{
    g_autoptr(json_t) batch = json_loadb(exchange->body, exchange->body_length, 0, NULL);
    if (json_is_object(batch))
        return json_pack("[O]", batch);
    for (size_t i = 0; i < json_array_size(batch); i++) {
        if (!json_is_object(json_array_get(batch, i)))
            return NULL;
    }
    return json_array_size(batch) > 0 ? g_steal_pointer(&batch) : NULL;
}

static const struct bayeux_operation *find_operation(const json_t *message)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (g_strcmp0(json_text(message, "channel"), operations[i].channel) == 0)
            return &operations[i];
    }
    return NULL;
}

/* Returns the effect on the whole HTTP request, if any. Once there is one, the rest of the batch shares its
 * fate and passes no fault point. */
static const struct effect *pass_fault_points(struct bayeux_request *request, enum fault_point *point)
{
    const struct effect *whole = NULL;
    for (size_t i = 0; i < request->count; i++) {
        struct message *message = &request->messages[i];
        message->json = json_array_get(request->batch, i);
        message->operation = find_operation(message->json);
        if (whole || !message->operation)
            continue;
        *point = message->operation->point;
        struct fault_context context = {*point, request->caller, request->exchange, message->json};
        const struct effect *effect = faults_at(request->cometd->org->faults, &context);
        if (!effect || !effect->error || sf_row_of(effect->error)->family != SF_FAMILY_BAYEUX) {
            whole = effect;
            continue;
        }
        message->fault = effect;
        request->pause = (struct effect){.delay_ms = effect->delay_ms, .chunk_bytes = effect->chunk_bytes};
        whole = effect->delay_ms || effect->chunk_bytes ? &request->pause : NULL;
    }
    return whole;
}

static void refuse_request(struct http_exchange *exchange, unsigned status, const char *text)
{
    http_exchange_reply(exchange, status, "text/plain;charset=UTF-8", g_string_new(text));
}

void cometd_serve(struct cometd *cometd, struct http_exchange *exchange)
{
    static const struct http_gate_callbacks callbacks = {serve, on_ended};
    if (exchange->body_length > MAX_REQUEST_BYTES) {
        refuse_request(exchange, 413, sf_row(SF_BAYEUX_TOO_LARGE)->text);
        return;
    }
    /* Faye's WebSocket probe ends here too, so it uses up no fault. */
    json_t *batch = g_str_equal(exchange->method, "POST") ? parse_batch(exchange) : NULL;
    if (!batch) {
        refuse_request(exchange, 400, "Unknown Bayeux Transport");
        return;
    }
    struct bayeux_request *request =
        g_malloc0(sizeof *request + json_array_size(batch) * sizeof request->messages[0]);
    request->cometd = cometd;
    request->exchange = exchange;
    request->caller = call_options_client(http_exchange_header(exchange, "Sforce-Call-Options"));
    request->batch = batch;
    request->count = json_array_size(batch);
    enum fault_point point = POINT_COMETD_CONNECT;
    const struct effect *effect = pass_fault_points(request, &point);
    http_gate_apply(cometd->org->faults, exchange, point, effect, &callbacks, request);
}

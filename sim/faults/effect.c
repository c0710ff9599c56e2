/* The half of a `fault` step that says what happens. */
#include "base/jw.h"
#include "sim/faults/internal.h"

enum { MAX_GRPC_STATUS = 16, MIN_HTTP_STATUS = 200 };

static const char *const cut_words[] = {
    [CUT_CLOSE] = "close",
    [CUT_RESET] = "reset",
    [CUT_RST_STREAM] = "rst-stream",
    [CUT_GOAWAY] = "goaway",
    "refuse",
    NULL,
};

static const struct shape reply_shape = {
    SHAPE_RECORD,
    "reply",
    .keys = SHAPE_KEYS({"status", SHAPE_RANGE(0, 599),
                        "The HTTP status (default 200), or at a Pub/Sub point the gRPC status."},
                       {"body", &shape_any, "Text is sent as it is, and a mapping or list as JSON."},
                       {"contentType", &shape_text, "By default it is told from the body."},
                       {"headers", SHAPE_MAP_OF(&shape_text), "Further headers, such as `Retry-After`."}),
};

const struct shape effect_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"error", &shape_text, "Answer with this Salesforce error, such as `INVALID_SESSION_ID`."},
        {"message", &shape_text, "Replaces the usual text of `error`."},
        {"reply", &reply_shape, "Answer with exactly this."},
        {"silence", SHAPE_EITHER_OF(&shape_boolean, &shape_empty), "Never answer, and keep the call open."},
        {"cut", &(const struct shape){SHAPE_WORD, .words = cut_words},
         "End the connection. `refuse` with `for` or `times: always` closes the whole listener."},
        {"delay", &shape_duration, "Wait this long first. It may stand alone or beside another effect."},
        {"chunk", &shape_positive, "Send the reply in writes of this many bytes."},
        {"phase", SHAPE_WORDS("before", "after"),
         "Whether the fault strikes `before` (the default) or `after` the request has taken effect."}),
};

static enum sf_family family_at(enum fault_point point)
{
    switch (fault_point_transport(point)) {
    case TRANSPORT_BAYEUX:
        return SF_FAMILY_BAYEUX;
    case TRANSPORT_GRPC:
        return SF_FAMILY_GRPC;
    default:
        return SF_FAMILY_REST;
    }
}

/* Any error with an HTTP body can answer a CometD request too, as a proxy's would. */
static bool fits(enum sf_code code, enum sf_family family)
{
    enum sf_family own = sf_row(code)->family;
    return own == family || (family != SF_FAMILY_GRPC && own != SF_FAMILY_GRPC && own != SF_FAMILY_BAYEUX);
}

static bool read_error(struct effect *effect, enum fault_point point, const struct node *args, GError **error)
{
    const struct node *name = node_get(args, "error");
    enum sf_family family = family_at(point);
    enum sf_code code = sf_code_named(name->text);
    if (code != SF_OK)
        code = sf_translate(code, family);
    if (code != SF_OK && fits(code, family)) {
        sf_fail(&effect->error, code, "%s", node_text(args, "message", sf_row(code)->text));
        return true;
    }
    const char *names[SF_CODE_COUNT] = {0};
    size_t count = 0;
    for (enum sf_code other = SF_OK + 1; other < SF_CODE_COUNT; other++) {
        if (fits(other, family))
            names[count++] = sf_row(other)->name;
    }
    g_autofree char *what = g_strconcat(fault_point_name(point), " error", NULL);
    return node_fail_unknown(name, error, what, name->text, names);
}

const char *effect_content_type(const char *body)
{
    char first = body[strspn(body, " \t\r\n")];
    if (first == '{' || first == '[')
        return SF_JSON_TYPE;
    return first == '<' ? "text/html;charset=UTF-8" : "text/plain;charset=UTF-8";
}

static bool read_reply(struct effect *effect, enum fault_point point, const struct node *reply,
                       GError **error)
{
    bool rpc = fault_point_transport(point) == TRANSPORT_GRPC;
    effect->status = (unsigned)node_integer(reply, "status", rpc ? 0 : MIN_HTTP_STATUS);
    if (rpc ? effect->status > MAX_GRPC_STATUS : effect->status < MIN_HTTP_STATUS)
        return node_fail(node_get(reply, "status"), error, "%s takes %s", fault_point_name(point),
                         rpc ? "a gRPC status, from 0 to 16" : "an HTTP status, from 200 to 599");
    const struct node *body = node_get(reply, "body");
    if (node_is(body, NODE_MAP) || node_is(body, NODE_LIST)) {
        g_autoptr(json_t) json = node_to_json(body);
        effect->body = jw_dump(json);
    } else {
        effect->body = g_strdup(node_text(reply, "body", ""));
    }
    effect->content_type = node_text(reply, "contentType", effect_content_type(effect->body));
    effect->headers = node_get(reply, "headers");
    return true;
}

static const char *const kind_keys[] = {
    [EFFECT_ERROR] = "error", [EFFECT_REPLY] = "reply", [EFFECT_SILENCE] = "silence", [EFFECT_CUT] = "cut"};

static bool is_given(const struct node *args, enum effect_kind kind)
{
    const struct node *value = node_get(args, kind_keys[kind]);
    if (kind != EFFECT_SILENCE)
        return !node_is(value, NODE_NULL);
    return value && (!node_is(value, NODE_SCALAR) || node_boolean(value, NULL, true));
}

static bool read_kind(struct effect *effect, const struct node *args, GError **error)
{
    for (enum effect_kind kind = EFFECT_ERROR; kind <= EFFECT_CUT; kind++) {
        if (!is_given(args, kind))
            continue;
        if (effect->kind != EFFECT_PASS)
            return node_fail(node_key(args, kind_keys[kind]), error,
                             "a fault has one effect, but this has both \"%s\" and \"%s\"",
                             kind_keys[effect->kind], kind_keys[kind]);
        effect->kind = kind;
    }
    if (effect->kind == EFFECT_PASS && !effect->delay_ms && !effect->chunk_bytes)
        return node_fail(args, error, "a fault needs an effect: error, reply, delay, silence, chunk or cut");
    if (effect->kind != EFFECT_ERROR && node_text(args, "message", NULL))
        return node_fail(node_key(args, "message"), error, "\"message\" applies only beside \"error\"");
    return true;
}

bool effect_refuses(const struct node *args)
{
    return g_str_equal(node_text(args, "cut", ""), "refuse");
}

bool effect_read(struct effect *effect, enum fault_point point, const struct node *args, GError **error)
{
    *effect = (struct effect){
        .point = point,
        .late = g_str_equal(node_text(args, "phase", ""), "after"),
        .delay_ms = node_duration_ms(args, "delay", 0),
        .chunk_bytes = (size_t)node_integer(args, "chunk", 0),
        /* A request that has arrived cannot be refused any more. */
        .cut = effect_refuses(args) ? CUT_RESET : (enum cut)node_word(args, "cut", cut_words, CUT_CLOSE),
    };
    if (!read_kind(effect, args, error))
        return false;
    bool needs_call = effect->kind > EFFECT_ERROR || effect->late || effect->chunk_bytes;
    if (point == POINT_BULK_BATCH && needs_call)
        return node_fail(args, error,
                         "no call waits at bulk.batch, so a fault there has only `error` or `delay`");
    if (effect->kind == EFFECT_ERROR)
        return read_error(effect, point, args, error);
    return effect->kind != EFFECT_REPLY || read_reply(effect, point, node_get(args, "reply"), error);
}

bool effect_is_chosen(const struct effect *effect, struct fault_choice choice)
{
    bool is_at_point = effect && (choice.point == POINT_COUNT || choice.point == effect->point);
    return is_at_point && (choice.number == 0 || choice.number == effect->fault);
}

void effect_clear(struct effect *effect)
{
    g_clear_error(&effect->error);
    g_clear_pointer(&effect->body, g_free);
}

void effect_journal(GString *entry, const struct effect *effect, const struct node *args)
{
    const char *key = kind_keys[effect->kind];
    if (!key)
        key = effect->delay_ms ? "delay" : "chunk";
    jw_put_string(entry, "effect", key);
    if (effect->kind == EFFECT_REPLY) {
        g_autofree char *text = g_strdup_printf("status %u", effect->status);
        jw_put_string(entry, "text", text);
    } else if (effect->kind != EFFECT_SILENCE) {
        jw_put_string(entry, "text", node_text(args, key, NULL));
    }
    if (effect->late)
        jw_put_string(entry, "phase", "after");
}

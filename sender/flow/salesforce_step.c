/* The steps that write to the org: `salesforce`, through the REST API, and `skyvva`, through the receiver. */
#include "base/json_text.h"
#include "base/large_text.h"
#include "sender/flow/scope.h"
#include "sender/flow/simple.h"
#include "sender/flow/steps.h"
#include "sender/flow/xpath.h"
#include "sender/label.h"
#include "sender/login.h"
#include "sender/receiver/receiver.h"

enum write_operation { CREATE, UPDATE, UPSERT, DELETE };

static const char *const operations[] = {"create", "update", "upsert", "delete", NULL};
static const char *const methods[] = {"POST", "PATCH", "PATCH", "DELETE"};

const struct shape salesforce_step_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"operation", &(const struct shape){SHAPE_WORD, .words = operations}, "What to do.", true},
        {"object", &shape_text, "The object's API name.", true},
        {"id", &scope_text_shape, "The record to update or delete; or give `Id` among the fields."},
        {"externalId", &shape_text, "For an upsert: which of the fields finds the record."},
        {"fields", SHAPE_EITHER_OF(&shape_any_map, SHAPE_WORDS("${body}")),
         "The values to write; or the body, as a JSON object or an XML element with one element for each."})};

static const struct shape format_shape = {SHAPE_WORD, .words = receiver_format_names};

const struct shape skyvva_step_shape = {
    SHAPE_RECORD,
    .keys =
        SHAPE_KEYS({"integration", &shape_text, "The name of the SKYVVA Integration.", true},
                   {"interface", &shape_text, "The name of its inbound Interface.", true},
                   {"mode", &(const struct shape){SHAPE_WORD, .words = tier_names},
                    "normal by default. auto-switch picks one of the others by the number of root records."},
                   {"requestFormat", &format_shape,
                    "What the body must be. By default the body itself shows which it is."},
                   {"responseFormat", &format_shape, "The format of the org's reply. Default `json`."},
                   {"timeout", &shape_duration, "For each call to the org. By default it is a query's."})};

static const char *skyvva_labels_of(const char *name)
{
    if (strcmp(name, "json") == 0)
        return "Application/JSON";
    return strcmp(name, "xml") == 0 ? "Application/XML" : NULL;
}

const struct screen flow_receiver_screen = {&skyvva_step_shape, skyvva_labels_of};

static enum write_operation operation_of(const struct node *arguments)
{
    return node_word(arguments, "operation", operations, CREATE);
}

/* The field whose value goes into the path instead of the body. */
static const char *key_field(const struct node *arguments)
{
    return operation_of(arguments) == UPSERT ? node_text(arguments, "externalId", NULL) : "Id";
}

/* What names the record, or NULL. */
static const struct node *key_of(const struct node *arguments)
{
    const struct node *id = node_get(arguments, "id");
    if (!node_is(id, NODE_NULL) && operation_of(arguments) != UPSERT)
        return id;
    const char *field = key_field(arguments);
    const struct node *key = field ? node_get(node_get(arguments, "fields"), field) : NULL;
    return node_is(key, NODE_SCALAR) ? key : NULL;
}

bool salesforce_step_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    enum write_operation operation = operation_of(arguments);
    bool is_keyed =
        key_of(arguments) || (node_is(node_get(arguments, "fields"), NODE_SCALAR) && key_field(arguments));
    if (operation == UPSERT && !is_keyed)
        return node_fail(arguments, error, "an upsert needs `externalId`, and that field among its `fields`");
    if (operation != CREATE && !is_keyed)
        return node_fail(arguments, error, "`%s` needs the record's `id`", operations[operation]);
    return scope_check_templates(arguments, error);
}

static void append_segment(GString *path, const char *segment)
{
    g_string_append_c(path, '/');
    g_string_append_uri_escaped(path, segment, NULL, false);
}

static char *key_text(struct flow_run *run, const struct node *arguments, const json_t *fields)
{
    return key_of(arguments) ? scope_text(run, key_of(arguments))
                             : simple_text_of(json_object_get(fields, key_field(arguments)));
}

/* A new object, or null for no fields; or NULL, having failed the run. */
static json_t *fields_of(struct flow_run *run, const struct node *given)
{
    if (!node_is(given, NODE_SCALAR))
        return scope_json(run, given);
    json_t *body = scope_body(run, &run->content);
    if (!body || json_is_object(body))
        return json_copy(body);
    g_autoptr(xmlDoc) document = xpath_read(run, run->content.body);
    json_t *fields = document ? json_object() : NULL;
    for (xmlNode *field = xmlFirstElementChild(xmlDocGetRootElement(document)); field;
         field = xmlNextElementSibling(field)) {
        xmlChar *text = xmlNodeGetContent(field);
        json_object_set_new(fields, (const char *)field->name,
                            *text ? json_string((const char *)text) : json_null());
        xmlFree(text);
    }
    return fields;
}

static char *record_path(struct flow_run *run, const struct node *arguments, const json_t *fields)
{
    enum write_operation operation = operation_of(arguments);
    g_autofree char *object = scope_text(run, node_get(arguments, "object"));
    g_autofree char *key = object && operation != CREATE ? key_text(run, arguments, fields) : NULL;
    /* Dots alone would be read as a step up the path. */
    if (key && key[strspn(key, ".")] == '\0')
        run_raise(run, "MISSING_VALUE", "%s has no value to find the record by", key_field(arguments));
    if (run->failing)
        return NULL;

    GString *path = g_string_new(NULL);
    g_string_printf(path, "/services/data/v%s/sobjects", login_api_version(run->flow->env.login));
    append_segment(path, object);
    if (operation == UPSERT)
        append_segment(path, key_field(arguments));
    if (key)
        append_segment(path, key);
    return g_string_free(path, false);
}

static void raise_refusal(struct flow_run *run, const struct login_reply *reply)
{
    const char *text = reply->error + strlen(reply->code);
    run_raise(run, reply->code, "%s", text + strspn(text, ": "));
    run->error.status = (unsigned)reply->status;
}

static void on_written(const struct login_reply *reply, void *user)
{
    struct flow_run *run = user;
    if (reply->code) {
        raise_refusal(run, reply);
    } else {
        g_autoptr(json_t) result = json_read(reply->body, reply->body_size, JSON_MAX_VALUES, 0, NULL);
        content_set_header(&run->content, "SalesforceId", json_incref(json_object_get(result, "id")));
        run_note_sent(run);
    }
    run_journal_write(run);
    run_resume(run);
}

static void cancel_write(void *call)
{
    login_call_cancel(call);
}

void salesforce_step_take(struct flow_run *run, const struct node *arguments)
{
    enum write_operation operation = operation_of(arguments);
    run->object = node_text(arguments, "object", NULL);
    g_autoptr(json_t) fields = fields_of(run, node_get(arguments, "fields"));
    g_autofree char *path = fields ? record_path(run, arguments, fields) : NULL;
    if (!path)
        return;
    if (operation != CREATE)
        json_object_del(fields, key_field(arguments));
    g_autofree char *body = json_is_object(fields) ? jw_dump(fields) : g_strdup("{}");

    struct login_request request = {
        .method = methods[operation],
        .path = path,
        .headers = (const char *const[]){"Content-Type", "application/json", "SAP_MessageProcessingLogID",
                                         run->id, NULL},
        .body = operation == DELETE ? NULL : body,
        .body_size = operation == DELETE ? 0 : strlen(body),
    };
    run->writes = node_text(arguments, "object", NULL);
    run->written = 31 * g_str_hash(path) + g_str_hash(body);
    run_await(run, cancel_write, login_call(run->flow->env.login, &request, on_written, run));
}

static void on_transferred(const struct login_reply *reply, void *user)
{
    struct flow_run *run = user;
    if (reply->code) {
        raise_refusal(run, reply);
    } else {
        run_note_sent(run);
        content_set_body(&run->content, reply->content_type, g_bytes_new(reply->body, reply->body_size));
    }
    run_journal_write(run);
    run_resume(run);
}

static void cancel_transfer(void *transfer)
{
    receiver_cancel(transfer);
}

/* This is g_bytes_hash(), in pieces, and with four bytes to each step of the chain. */
static void add_to_hash(const char *piece, size_t size, void *data)
{
    const signed char *at = (const signed char *)piece, *end = at + size;
    guint hash = *(guint *)data;
    for (; end - at >= 4; at += 4)
        hash = hash * (33 * 33 * 33 * 33) + (guint)(((at[0] * 33 + at[1]) * 33 + at[2]) * 33 + at[3]);
    for (; at < end; at++)
        hash = hash * 33 + (guint)*at;
    *(guint *)data = hash;
}

static guint hash_body(const struct content *content)
{
    guint hash = 5381;
    size_t size;
    const char *body = content_bytes(content, &size);
    large_text_each_piece(body, size, add_to_hash, &hash);
    return hash;
}

void skyvva_step_take(struct flow_run *run, const struct node *arguments)
{
    struct receiver_request request = {
        .integration = node_text(arguments, "integration", NULL),
        .interface = node_text(arguments, "interface", NULL),
        .mode = node_word(arguments, "mode", tier_names, TIER_NORMAL),
        .request_format = node_word(arguments, "requestFormat", receiver_format_names, RECEIVER_ANY_FORMAT),
        .response_format = node_word(arguments, "responseFormat", receiver_format_names, RECEIVER_JSON),
        .timeout_ms = node_duration_ms(arguments, "timeout", 0),
        .message_id = run->id,
        .body = run->content.body,
    };
    const struct flow_env *env = &run->flow->env;
    run->writes = request.interface;
    run->written = hash_body(&run->content);
    run_await(run, cancel_transfer, receiver_send(env->login, env->journal, &request, on_transferred, run));
}

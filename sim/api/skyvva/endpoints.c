/* SKYVVA's Apex REST endpoints. Assumption: the shapes of their replies and errors, which are not public. */
#include "sim/api/skyvva/skyvva.h"

#include "base/jw.h"
#include "base/xml_text.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/baskets.h"
#include "sim/api/skyvva/package.h"
#include "sim/auth/auth.h"

#define APEX_REST "/services/apexrest/skyvvasolutions/"

/* A root is written in one transaction, and a synchronous reply lists every record. */
enum { MAX_CALL_RECORDS = 1000000, MAX_ROOT_RECORDS = 100000, MAX_SYNCHRONOUS_RECORDS = 100000 };

enum mode { MODE_SYNCHRONOUS, MODE_ASYNCHRONOUS, MODE_BATCH, MODE_BULK };
enum format { FORMAT_JSON, FORMAT_XML };

static const char *const modes[] = {"Synchronous", "Asynchronous", "Batch", "Bulk", NULL};
static const char *const formats[] = {"JSON", "XML", NULL};

/* One call to V4/integrate. */
struct integrate_call {
    int mode, request_format, response_format;
    struct posting posting;
    struct upload upload;
    char basket_id[RECORD_ID_SIZE];
};

static bool choose(struct api_request *request, const char *parameter, const char *const *words,
                   const char *fallback, int *chosen, GError **error)
{
    const char *given = api_param(request, parameter);
    const char *word = given && *given ? given : fallback;
    for (*chosen = 0; words[*chosen]; ++*chosen)
        if (g_ascii_strcasecmp(words[*chosen], word) == 0)
            return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return sf_fail(error, SF_INVALID_INPUT, "The parameter '%s' must be one of: %s", parameter, choices);
}

static bool read_options(struct api_request *request, const struct record *interface,
                         struct integrate_call *call, GError **error)
{
    const char *own_mode = record_text(interface, SKYVVA("Interface_Mode__c"));
    const char *type = api_header(request, "Content-Type");
    const char *transfer_id = api_param(request, "transferId");
    if (transfer_id && !g_utf8_validate(transfer_id, -1, NULL))
        return sf_fail(error, SF_INVALID_INPUT, "The parameter 'transferId' is not UTF-8");
    call->posting = (struct posting){request->org, request->user->id, .transfer_id = transfer_id};
    return choose(request, "mode", modes, own_mode ? own_mode : "Synchronous", &call->mode, error) &&
           choose(request, "request-format", formats, type && strcasestr(type, "xml") ? "XML" : "JSON",
                  &call->request_format, error) &&
           choose(request, "response-format", formats, "JSON", &call->response_format, error);
}

static bool check_count(const char *holder, int64_t records, int limit, GError **error)
{
    return records <= limit ||
           sf_fail(error, SF_INVALID_INPUT, "%s holds more than the limit of %d records", holder, limit);
}

static bool check_size(const struct integrate_call *call, GError **error)
{
    const struct upload *upload = &call->upload;
    if (call->mode == MODE_SYNCHRONOUS)
        return check_count("The synchronous request", upload->record_count, MAX_SYNCHRONOUS_RECORDS, error);
    return check_count("The request", upload->record_count, MAX_CALL_RECORDS, error) &&
           check_count("One root", upload->largest_root_size, MAX_ROOT_RECORDS, error);
}

static bool read_body(const struct api_request *request, const struct mapping *root,
                      struct integrate_call *call, GError **error)
{
    if (!(call->request_format == FORMAT_XML ? upload_read_xml : upload_read_json)(
            &call->upload, root, request->body, request->body_length, error))
        return false;
    if (call->upload.root_count == 0)
        return sf_fail(error, SF_INVALID_INPUT, "The request holds no %s record", root->object->name);
    return check_size(call, error);
}

/* Only a synchronous call learns how its records fared. */
static json_t *reply_to(const struct integrate_call *call)
{
    const int64_t *counts = call->posting.counts;
    const int64_t accepted[MESSAGE_STATUS_COUNT] = {[MESSAGE_PENDING] = call->upload.record_count};
    const char *status = counts[MESSAGE_FAILED] ? "Failed" : "Completed";
    const char *text = counts[MESSAGE_FAILED] ? "Some messages have failed" : "All messages are completed";
    if (call->mode != MODE_SYNCHRONOUS) {
        counts = accepted;
        status = "Accepted";
        text = *call->basket_id ? "Basket has been created successfully" : "The request has been accepted";
    }
    return json_pack("{ss ss ss? ss? s{sI sI sI sI} sO*}", "Status", status, "StatusMsg", text, "TransferId",
                     call->posting.transfer_id, "BasketId", *call->basket_id ? call->basket_id : NULL,
                     "GlobalStatus", "Total", (json_int_t)call->upload.record_count, "Completed",
                     (json_int_t)counts[MESSAGE_COMPLETED], "Failed", (json_int_t)counts[MESSAGE_FAILED],
                     "Pending", (json_int_t)counts[MESSAGE_PENDING], "Messages", call->posting.report);
}

static void write_reply(const struct integrate_call *call, struct api_response *response)
{
    g_autoptr(json_t) reply = reply_to(call);
    if (call->response_format == FORMAT_JSON) {
        jw_json(response->body, reply);
        return;
    }
    response->content_type = "application/xml;charset=UTF-8";
    g_string_append(response->body, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>");
    xml_append_json(response->body, "Response", "", reply);
}

static bool integrate(struct api_request *request, struct api_response *response, GError **error)
{
    const char *integration = api_param(request, "integration");
    const char *name = api_param(request, "interface");
    if (!integration || !name || !g_utf8_validate(integration, -1, NULL) || !g_utf8_validate(name, -1, NULL))
        return sf_fail(error, SF_INVALID_INPUT, "The parameters 'integration' and 'interface' are required");
    g_autoptr(Record) interface = skyvva_need_interface(request->org, integration, name, "Inbound", error);
    g_autoptr(Mapping) root = interface ? mapping_load(request->org, interface, error) : NULL;
    g_autoptr(GString) marks = g_string_new(NULL);
    struct integrate_call call = {.upload.marks = marks};
    if (!root || !read_options(request, interface, &call, error) || !read_body(request, root, &call, error))
        return false;
    g_autoptr(json_t) report = call.posting.report = call.mode == MODE_SYNCHRONOUS ? json_array() : NULL;
    if (call.mode < MODE_BATCH)
        posting_run(&call.posting, root, marks, 0);
    else if (!baskets_add(&call.posting, interface, modes[call.mode], &call.upload, call.basket_id, error))
        return false;
    write_reply(&call, response);
    return true;
}

static bool search(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = api_json_body(request, error);
    if (!body)
        return false;
    const char *integration = json_string_value(json_object_get(body, "INTEGRATIONID"));
    const char *name = json_string_value(json_object_get(body, "INTERFACENAME"));
    if (!integration || !name)
        return sf_fail(error, SF_INVALID_INPUT, "INTEGRATIONID and INTERFACENAME are required");
    g_autoptr(Record) interface = skyvva_need_interface(request->org, integration, name, "Outbound", error);
    if (!interface)
        return false;
    const char *soql = record_text(interface, SKYVVA("Query__c"));
    if (!soql)
        return sf_fail(error, SF_INVALID_OPERATION, "Interface '%s' has no query", name);
    bool with_deleted = g_strcmp0(record_text(interface, SKYVVA("OperationType__c")), "Query All") == 0;
    struct soql_caller caller = {request->user, API_NEWEST_VERSION, with_deleted};
    return query_run(request->org->query, &caller, soql, response->body, error);
}

/* Reading SKYVVA's settings has a fault point of its own, so that a fault meant for an export passes it by.
 */
static bool reads_settings(struct api_request *request)
{
    if (!strstr(request->query, "__") || !strcasestr(request->query, SKYVVA("")))
        return false;
    const char *text = api_param(request, "q");
    g_autoptr(soql_tree) tree = text ? soql_parse(text, NULL) : NULL;
    return tree && skyvva_holds_settings(tree->select->object);
}

const struct route skyvva_routes[] = {
    {"GET", "$V/query", POINT_SKYVVA_LOOKUP, query_serve, .applies = reads_settings},
    {"GET", "$V/queryAll", POINT_SKYVVA_LOOKUP, query_serve_all, .applies = reads_settings},
    {"POST", APEX_REST "V4/integrate", POINT_SKYVVA_INTEGRATE, integrate, ROUTE_NO_NESTING},
    {"POST", APEX_REST "SearchService", POINT_SKYVVA_SEARCH, search, ROUTE_NO_NESTING},
    {0},
};

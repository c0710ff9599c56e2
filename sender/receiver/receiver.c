#include "sender/receiver/receiver.h"

#include "base/json_text.h"
#include "sender/receiver/interface_query.h"
#include "sender/receiver/upload.h"
#include "wire/entry.h"

#define SOURCE_NAME SKYVVA "Source_Name__c"
#define NO_TEMPORARY_FILE "TEMPORARY_FILE_FAILED"

/* In the Normal tier the interface's own Processing Mode applies. */
static const char *const wire_modes[] = {[TIER_NORMAL] = NULL, [TIER_BATCH] = "Batch", [TIER_BULK] = "Bulk"};

const char *const receiver_format_names[] = {[RECEIVER_JSON] = "json", [RECEIVER_XML] = "xml", NULL};
static const struct upload_format *const formats[] = {
    [RECEIVER_JSON] = &upload_json, [RECEIVER_XML] = &upload_xml};

struct receiver_transfer {
    struct login *login;
    struct journal *journal;
    struct receiver_request request;
    login_done_fn *done;
    void *user;
    struct login_call *call;

    json_t *interface;
    struct upload_parts parts;
    char *path;
    size_t part_size;
    size_t accepted; /* roots */
};

void receiver_cancel(struct receiver_transfer *transfer)
{
    if (transfer->call)
        login_call_cancel(transfer->call);
    upload_parts_clear(&transfer->parts);
    json_decref(transfer->interface);
    g_bytes_unref(transfer->request.body);
    g_free(transfer->path);
    g_free(transfer);
}

static void end(struct receiver_transfer *transfer, const struct login_reply *reply)
{
    login_done_fn *done = transfer->done;
    void *user = transfer->user;
    struct login_reply told = *reply;
    g_autofree char *partial = NULL;
    if (reply->code && transfer->accepted > 0)
        told.error = partial =
            g_strdup_printf("%s (the first %zu of %zu root records are in baskets already)", reply->error,
                            transfer->accepted, transfer->parts.roots);
    receiver_cancel(transfer);
    done(&told, user);
}

G_GNUC_PRINTF(3, 4)
static void refuse(struct receiver_transfer *transfer, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *error = g_strdup_printf("%s: %s", code, why);
    end(transfer, &(struct login_reply){.code = code, .error = error, .content_type = "", .body = ""});
}

static size_t next_part_size(const struct receiver_transfer *transfer)
{
    return MIN(transfer->part_size, transfer->parts.roots - transfer->accepted);
}

static void send_part(struct receiver_transfer *transfer);

static void on_part_answered(const struct login_reply *reply, void *user)
{
    struct receiver_transfer *transfer = user;
    transfer->call = NULL;
    if (!reply->code)
        transfer->accepted += next_part_size(transfer);
    if (reply->code || transfer->accepted == transfer->parts.roots)
        end(transfer, reply);
    else
        send_part(transfer);
}

static void send_part(struct receiver_transfer *transfer)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) part = upload_parts_next(&transfer->parts, next_part_size(transfer), &error);
    if (!part) {
        refuse(transfer, NO_TEMPORARY_FILE, "%s", error->message);
        return;
    }
    struct login_request request = {
        .method = "POST",
        .path = transfer->path,
        .headers = (const char *const[]){"Content-Type", transfer->parts.format->content_type,
                                         "SAP_MessageProcessingLogID", transfer->request.message_id, NULL},
        .body = g_bytes_get_data(part, NULL),
        .body_size = g_bytes_get_size(part),
        .timeout_ms = transfer->request.timeout_ms,
    };
    transfer->call = login_call(transfer->login, &request, on_part_answered, transfer);
}

static void append_parameter(GString *path, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(path, "%c%s=", strchr(path->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(path, value, NULL, false);
}

static char *integrate_path(const struct receiver_transfer *transfer, enum tier tier)
{
    GString *path = g_string_new("/services/apexrest/skyvvasolutions/V4/integrate");
    append_parameter(path, "integration", transfer->request.integration);
    append_parameter(path, "interface", transfer->request.interface);
    append_parameter(path, "mode", wire_modes[tier]);
    append_parameter(path, "request-format", transfer->parts.format->name);
    append_parameter(path, "response-format", formats[transfer->request.response_format]->name);
    append_parameter(path, "transferId", transfer->request.message_id);
    return g_string_free(path, false);
}

static void start_sending(struct receiver_transfer *transfer)
{
    enum tier tier = tier_choose(transfer->request.mode, transfer->interface, transfer->parts.roots);
    transfer->part_size = MIN(tier_part_size(tier, transfer->interface), transfer->parts.roots);
    transfer->path = integrate_path(transfer, tier);

    GString *out = journal_begin(transfer->journal, ENTRY_TIER);
    jw_put_string(out, "message", transfer->request.message_id);
    jw_put_string(out, "interface", transfer->request.interface);
    jw_put_string(out, "object", json_text(transfer->interface, SOURCE_NAME));
    jw_put_integer(out, "roots", (int64_t)transfer->parts.roots);
    jw_put_string(out, "tier", tier_names[tier]);
    jw_put_integer(out, "parts",
                   (int64_t)((transfer->parts.roots + transfer->part_size - 1) / transfer->part_size));
    jw_put_integer(out, "partSize", (int64_t)transfer->part_size);
    journal_end(transfer->journal);
    send_part(transfer);
}

static void read_upload(struct receiver_transfer *transfer, const char *object)
{
    size_t size;
    const char *text = g_bytes_get_data(transfer->request.body, &size);
    if (size == 0) {
        refuse(transfer, RECEIVER_BAD_UPLOAD, "the body is empty");
        return;
    }
    g_autoptr(GError) error = NULL;
    enum receiver_format format = transfer->request.request_format;
    const struct upload_format *read_as =
        format == RECEIVER_ANY_FORMAT ? upload_format_of(text, size) : formats[format];
    if (!upload_parts_open(&transfer->parts, read_as, text, size, object, &error))
        refuse(transfer, error->code == FAIL_INPUT ? RECEIVER_BAD_UPLOAD : NO_TEMPORARY_FILE, "%s",
               error->message);
    else if (transfer->parts.roots == 0)
        refuse(transfer, RECEIVER_BAD_UPLOAD, "the %s holds no %s record", transfer->parts.format->name,
               object);
    else
        start_sending(transfer);
}

static void on_interface(const struct login_reply *reply, void *user)
{
    struct receiver_transfer *transfer = user;
    transfer->call = NULL;
    if (reply->code) {
        end(transfer, reply);
        return;
    }
    g_autoptr(json_t) result = json_read(reply->body, reply->body_size, JSON_MAX_VALUES, 0, NULL);
    transfer->interface = json_incref(json_array_get(json_object_get(result, "records"), 0));
    const char *object = json_string_value(json_object_get(transfer->interface, SOURCE_NAME));
    if (object)
        read_upload(transfer, object);
    else
        refuse(transfer, "INTERFACE_NOT_FOUND", "the Integration \"%s\" has no inbound Interface \"%s\"",
               transfer->request.integration, transfer->request.interface);
}

struct receiver_transfer *receiver_send(struct login *login, struct journal *journal,
                                        const struct receiver_request *request, login_done_fn *done,
                                        void *user)
{
    struct receiver_transfer *transfer = g_new(struct receiver_transfer, 1);
    *transfer = (struct receiver_transfer){
        .login = login, .journal = journal, .request = *request, .done = done, .user = user};
    g_bytes_ref(request->body);

    g_autofree char *fields = g_strconcat(SOURCE_NAME ",", tier_fields, NULL);
    g_autofree char *path = interface_query_path(login, fields, request->integration, request->interface);
    struct login_request lookup = {.path = path, .timeout_ms = request->timeout_ms};
    transfer->call = login_call(login, &lookup, on_interface, transfer);
    return transfer;
}

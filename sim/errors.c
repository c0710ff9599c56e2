/* The table of Salesforce's errors, and their bodies on the wire. */
#include "sim/errors.h"

#include "base/jw.h"
#include "base/xml_text.h"

#define GRPC_PREFIX "sfdc.platform.eventbus.grpc."

static const struct sf_row rows[SF_CODE_COUNT] = {
#define REST(id, status, fields, text) [SF_##id] = {#id, SF_FAMILY_REST, status, #id, text, NULL, fields},
#define PAGE(id, name, status, html) [SF_##id] = {name, SF_FAMILY_PAGE, status, name, html},
#define OAUTH(id, name, code, text) [SF_##id] = {name, SF_FAMILY_OAUTH, 400, code, text},
#define BAYEUX(id, name, advice, text) [SF_##id] = {name, SF_FAMILY_BAYEUX, 200, name, text, advice},
#define GRPC(id, name, status, text) [SF_##id] = {name, SF_FAMILY_GRPC, status, GRPC_PREFIX name, text},
#include "sim/errors.def"
};

/* Errors that mean the same, so that one scenario can run on both transports. */
static const enum sf_code synonyms[][3] = {
    {SF_INVALID_SESSION_ID, SF_BAYEUX_BAD_TOKEN, SF_GRPC_AUTH_ERROR},
    {SF_SERVER_UNAVAILABLE, SF_BAYEUX_BUSY, SF_GRPC_UNAVAILABLE},
    {SF_OK, SF_BAYEUX_DAILY_LIMIT, SF_GRPC_DELIVERY_LIMIT_EXCEEDED},
    {SF_OK, SF_BAYEUX_BAD_REPLAY_ID, SF_GRPC_REPLAY_CORRUPTED},
};

typedef struct {
    GPtrArray *fields; /* NULL until one is blamed */
} SfErrorPrivate;

static void sf_error_private_init(SfErrorPrivate *details)
{
}

static void sf_error_private_copy(const SfErrorPrivate *from, SfErrorPrivate *to)
{
    to->fields = from->fields ? g_ptr_array_ref(from->fields) : NULL;
}

static void sf_error_private_clear(SfErrorPrivate *details)
{
    g_clear_pointer(&details->fields, g_ptr_array_unref);
}

G_DEFINE_EXTENDED_ERROR(SfError, sf_error)

const struct sf_row *sf_row(enum sf_code code)
{
    return &rows[code];
}

enum sf_code sf_code_named(const char *name)
{
    for (enum sf_code code = SF_OK + 1; code < SF_CODE_COUNT; code++) {
        const struct sf_row *row = &rows[code];
        if (g_str_equal(name, row->name) ||
            g_str_equal(name, row->family == SF_FAMILY_BAYEUX ? row->text : row->code))
            return code;
    }
    return SF_OK;
}

enum sf_code sf_translate(enum sf_code code, enum sf_family family)
{
    for (size_t i = 0; i < G_N_ELEMENTS(synonyms); i++) {
        bool listed = false;
        enum sf_code wanted = code;
        for (size_t j = 0; j < G_N_ELEMENTS(synonyms[i]); j++) {
            listed |= synonyms[i][j] == code;
            if (synonyms[i][j] != SF_OK && rows[synonyms[i][j]].family == family)
                wanted = synonyms[i][j];
        }
        if (listed)
            return wanted;
    }
    return code;
}

bool sf_refuse(GError **error, enum sf_code code)
{
    g_set_error_literal(error, SF_ERROR, (int)code, rows[code].text);
    return false;
}

bool sf_fail(GError **error, enum sf_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(SF_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool sf_fail_about(GError **error, enum sf_code code, const char *subject)
{
    const char *text = rows[code].text;
    const char *blank = strstr(text, "{}");
    if (!blank)
        return sf_refuse(error, code);
    return sf_fail(error, code, "%.*s{%s%s", (int)(blank - text), text, subject, blank + 1);
}

void sf_blame(GError **error, const char *field)
{
    if (!error)
        return;
    SfErrorPrivate *details = sf_error_get_private(*error);
    if (!details->fields)
        details->fields = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(details->fields, g_strdup(field));
}

const struct sf_row *sf_row_of(const GError *error)
{
    return &rows[error->domain == SF_ERROR ? error->code : SF_UNKNOWN_EXCEPTION];
}

const GPtrArray *sf_blamed_fields(const GError *error)
{
    return error->domain == SF_ERROR ? sf_error_get_private(error)->fields : NULL;
}

bool sf_is_about_record(const GError *error)
{
    return sf_row_of(error)->lists_fields;
}

bool sf_not_simulated(GError **error, const char *what)
{
    return sf_fail(
        error, SF_NOT_SIMULATED,
        "orgsim does not simulate %s. The org file's `stubs` can give this request a canned reply.", what);
}

const char *sf_feature_of_object(const char *name)
{
    static const struct {
        const char *feature, *objects[8];
    } features[] = {
        {"reports and dashboards", {"Report", "Dashboard", "DashboardComponent", "Folder"}},
        {"Chatter",
         {"FeedItem", "FeedComment", "FeedLike", "CollaborationGroup", "CollaborationGroupMember",
          "EntitySubscription"}},
        {"Apex",
         {"ApexClass", "ApexTrigger", "ApexPage", "ApexLog", "AsyncApexJob", "CronTrigger",
          "ApexEmailNotification"}},
        {"approval processes and workflow rules",
         {"ProcessDefinition", "ProcessInstance", "ProcessInstanceStep", "ProcessInstanceWorkitem"}},
        {"business hours and holidays", {"BusinessHours", "Holiday"}},
        {"list views", {"ListView"}},
        {"the objects that list stages and statuses",
         {"OpportunityStage", "LeadStatus", "CaseStatus", "TaskStatus", "ContractStatus", "OrderStatus",
          "CampaignMemberStatus"}},
        {"invitees and shared activities", {"EventRelation", "TaskRelation"}},
        {"the combined lists of activities and of attachments",
         {"ActivityHistory", "OpenActivity", "NoteAndAttachment", "CombinedAttachment"}},
        {"the RecentlyViewed object", {"RecentlyViewed"}},
        {"logs of logins and of Setup", {"LoginHistory", "SetupAuditTrail", "EventLogFile"}},
        {"the Metadata API", {"EntityDefinition", "FieldDefinition", "EntityParticle", "StaticResource"}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        for (const char *const *object = features[i].objects; *object; object++)
            if ((**object | ' ') == (*name | ' ') && g_ascii_strcasecmp(*object, name) == 0)
                return features[i].feature;

    /* Salesforce makes these for each object, as in AccountHistory and Trip__History. */
    static const struct {
        const char *ending, *feature;
    } companions[] = {{"History", "field history"}, {"Share", "record sharing"}, {"Feed", "Chatter"}};
    size_t length = strlen(name);
    for (size_t i = 0; i < G_N_ELEMENTS(companions); i++) {
        size_t ending = strlen(companions[i].ending);
        if (length > ending && g_ascii_strcasecmp(name + length - ending, companions[i].ending) == 0)
            return companions[i].feature;
    }
    return NULL;
}

const char *sf_blamed(const GError *error)
{
    const GPtrArray *fields = sf_blamed_fields(error);
    return fields ? fields->pdata[0] : "";
}

static void write_fields(GString *out, const GError *error, bool even_if_empty)
{
    const GPtrArray *fields = sf_blamed_fields(error);
    if (!fields && !even_if_empty)
        return;
    jw_put_array(out, "fields");
    for (guint i = 0; fields && i < fields->len; i++)
        jw_string(out, fields->pdata[i]);
    jw_array_end(out);
}

/* Appends `{"message","errorCode","fields"}`, an element of a REST error body. */
static void sf_write_error(GString *out, const GError *error)
{
    const struct sf_row *row = sf_row_of(error);
    jw_object(out);
    jw_put_string(out, "message", error->message);
    jw_put_string(out, "errorCode", row->code);
    write_fields(out, error, row->lists_fields);
    jw_object_end(out);
}

void sf_write_record_error(GString *out, const GError *error)
{
    jw_object(out);
    jw_put_string(out, "statusCode", sf_row_of(error)->code);
    jw_put_string(out, "message", error->message);
    write_fields(out, error, true);
    jw_object_end(out);
}

const char *sf_write_body(GString *out, const GError *error)
{
    const struct sf_row *row = sf_row_of(error);
    if (row->family == SF_FAMILY_PAGE) {
        g_string_append(out, error->message);
        return error->message[0] == '<' ? "text/html;charset=UTF-8" : "text/plain;charset=UTF-8";
    }
    if (row->family == SF_FAMILY_OAUTH) {
        jw_object(out);
        jw_put_string(out, "error", row->code);
        jw_put_string(out, "error_description", error->message);
        jw_object_end(out);
    } else {
        jw_array(out);
        sf_write_error(out, error);
        jw_array_end(out);
    }
    return SF_JSON_TYPE;
}

const char *sf_write_soap_fault(GString *out, const GError *error)
{
    const char *code = sf_row_of(error)->code;
    g_autofree char *plain = g_utf8_make_valid(error->message, -1);
    g_autoptr(GString) text = g_string_new(NULL);
    xml_text_append(text, plain);
    g_string_append_printf(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?><soapenv:Envelope "
        "xmlns:soapenv=\"http://schemas.xmlsoap.org/soap/envelope/\" "
        "xmlns:sf=\"urn:fault.partner.soap.sforce.com\" "
        "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"><soapenv:Body><soapenv:Fault>"
        "<faultcode>sf:%s</faultcode><faultstring>%s: %s</faultstring><detail>"
        "<sf:LoginFault xsi:type=\"sf:LoginFault\"><sf:exceptionCode>%s</sf:exceptionCode>"
        "<sf:exceptionMessage>%s</sf:exceptionMessage></sf:LoginFault></detail>"
        "</soapenv:Fault></soapenv:Body></soapenv:Envelope>",
        code, code, text->str, code, text->str);
    return SF_XML_TYPE;
}

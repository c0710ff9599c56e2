/* The SOAP partner API's login and logout. Clients read the reply by position and with regular expressions,
 * so the order of its elements matters and it has no header and no prefixes. */
#include "base/jw.h"
#include "base/xml_stream.h"
#include "base/xml_text.h"
#include "sim/api/oauth/handlers.h"
#include "sim/api/unsimulated.h"
#include "sim/meta/meta.h"
#include "wire/record_id.h"

enum { LAST_LOGIN_VERSION = 64, MAX_ENVELOPE_BYTES = 65536 };

#define ENVELOPE_START                                                                                       \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?><soapenv:Envelope "                                           \
    "xmlns:soapenv=\"http://schemas.xmlsoap.org/soap/envelope/\" xmlns=\"urn:partner.soap.sforce.com\" "     \
    "xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\"><soapenv:Body>"
#define ENVELOPE_END "</soapenv:Body></soapenv:Envelope>"

/* By local name: every client has its own prefixes. */
static xmlNode *child_named(xmlNode *parent, const char *name)
{
    xmlNode *child = parent ? xmlFirstElementChild(parent) : NULL;
    while (child && !g_str_equal(child->name, name))
        child = xmlNextElementSibling(child);
    return child;
}

static const char *text_of(struct api_request *request, xmlNode *parent, const char *name)
{
    return api_keep(request, xml_element_text(child_named(parent, name)));
}

static void write_elements(GString *out, const char *elements[][2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *name = elements[i][0];
        if (!elements[i][1]) {
            g_string_append_printf(out, "<%s xsi:nil=\"true\"/>", name);
            continue;
        }
        g_autofree char *text = g_utf8_make_valid(elements[i][1], -1);
        g_string_append_printf(out, "<%s>", name);
        xml_text_append(out, text);
        g_string_append_printf(out, "</%s>", name);
    }
}

static void write_user_info(GString *out, struct api_request *request, const struct auth_user *user)
{
    g_autofree char *seconds =
        g_strdup_printf("%" G_GINT64_FORMAT, request->org->env.timeouts->session_ms / 1000);
    const char *elements[][2] = {
        {"accessibilityMode", "false"},
        {"chatterExternal", "false"},
        {"currencySymbol", "$"},
        {"orgAttachmentFileSizeLimit", "5242880"},
        {"orgDefaultCurrencyIsoCode", "USD"},
        {"orgDefaultCurrencyLocale", "en_US"},
        {"orgDisallowHtmlAttachments", "false"},
        {"orgHasPersonAccounts", "false"},
        {"organizationId", request->org->env.org_id},
        {"organizationMultiCurrency", "false"},
        {"organizationName", AUTH_ORG_NAME},
        {"profileId", META_ADMIN_PROFILE_ID},
        {"roleId", NULL},
        {"sessionSecondsValid", seconds},
        {"userDefaultCurrencyIsoCode", NULL},
        {"userEmail", user->email},
        {"userFullName", oauth_full_name(request, user)},
        {"userId", user->id},
        {"userLanguage", "en_US"},
        {"userLocale", "en_US"},
        {"userName", user->username},
        {"userTimeZone", user->time_zone},
        {"userType", "Standard"},
        {"userUiSkin", "Theme3"},
    };
    write_elements(out, elements, G_N_ELEMENTS(elements));
}

static const char *server_url(struct api_request *request, char api)
{
    return api_keep(request,
                    g_strdup_printf("%s/services/Soap/%c/%s/%.*s", api_instance_url(request), api,
                                    request->args[0], RECORD_ID_SHORT_LENGTH, request->org->env.org_id));
}

static void write_login(GString *out, struct api_request *request, const struct session *session)
{
    const char *elements[][2] = {
        {"metadataServerUrl", server_url(request, 'm')},
        {"passwordExpired", "false"},
        {"sandbox", "false"},
        {"serverUrl", server_url(request, 'u')},
        {"sessionId", session->access_token},
        {"userId", session->user->id},
    };
    g_string_append(out, ENVELOPE_START "<loginResponse><result>");
    write_elements(out, elements, G_N_ELEMENTS(elements));
    g_string_append(out, "<userInfo>");
    write_user_info(out, request, session->user);
    g_string_append(out, "</userInfo></result></loginResponse>" ENVELOPE_END);
}

static bool log_in(struct api_request *request, xmlNode *login, GString *out, GError **error)
{
    int version = api_parse_version(request->args[0]);
    if (version == 0 || version > LAST_LOGIN_VERSION)
        return sf_fail(error, SF_INVALID_OPERATION,
                       "The SOAP Login operation is not available in the API version specified (%s)",
                       request->args[0]);
    struct auth *auth = request->org->auth;
    const struct auth_user *user = sessions_check_password(auth, text_of(request, login, "username"),
                                                           text_of(request, login, "password"));
    if (!user || !user->active)
        return sf_refuse(error, SF_INVALID_LOGIN);
    if (!user->api_enabled)
        return sf_refuse(error, SF_API_DISABLED_FOR_ORG);
    const struct session *session = sessions_log_in(auth, user, NULL, "soap", false, NULL);
    if (!session)
        return sf_refuse(error, SF_LOGIN_RATE_EXCEEDED);
    write_login(out, request, session);
    return true;
}

static bool log_out(struct api_request *request, xmlNode *envelope, GString *out, GError **error)
{
    xmlNode *header = child_named(child_named(envelope, "Header"), "SessionHeader");
    if (!sessions_revoke(request->org->auth, text_of(request, header, "sessionId")))
        return sf_refuse(error, SF_INVALID_SESSION_ID);
    g_string_append(out, ENVELOPE_START "<logoutResponse/>" ENVELOPE_END);
    return true;
}

static bool answer(struct api_request *request, struct api_response *response, GError **error)
{
    GString *out = response->body;
    response->content_type = SF_XML_TYPE;
    if (request->body_length > MAX_ENVELOPE_BYTES)
        return sf_refuse(error, SF_EXCEEDED_MAX_SIZE_REQUEST);
    /* Salesforce minds no white space before the XML declaration, and some samples send it. */
    size_t skipped = strspn(request->body, " \t\r\n");
    g_autoptr(xmlDoc) document =
        xml_read_tree(request->body + skipped, request->body_length - skipped, (struct xml_options){0}, NULL);
    if (!document)
        return sf_refuse(error, SF_XML_PARSER_ERROR);
    xmlNode *envelope = xmlDocGetRootElement(document);
    xmlNode *body = child_named(envelope, "Body");
    if (child_named(body, "login"))
        return log_in(request, child_named(body, "login"), out, error);
    if (child_named(body, "logout"))
        return log_out(request, envelope, out, error);
    return sf_not_simulated(error, "the SOAP API beyond login and logout");
}

static const char *write_fault(const struct http_exchange *exchange, const GError *error, GString *body,
                               int *status)
{
    if (sf_row_of(error)->family == SF_FAMILY_PAGE)
        return sf_write_body(body, error);
    *status = 500;
    return sf_write_soap_fault(body, error);
}

const struct api_family soap_family = {.write_error = write_fault};

const struct route soap_routes[] = {
    {"POST", "/services/Soap/u/*", POINT_SOAP_LOGIN, answer},
    {"POST", "/services/Soap/u/*/*", POINT_SOAP_LOGIN, answer},
    {"POST", "/services/Soap/m/**", POINT_REST_OTHER, unsimulated_refuse, .feature = "the Metadata API"},
    {"POST", "/services/Soap/s/**", POINT_REST_OTHER, unsimulated_refuse, .feature = "Apex"},
    {"POST", "/services/Soap/T/**", POINT_REST_OTHER, unsimulated_refuse,
     .feature = "the Tooling API over SOAP"},
    {"POST", "/services/Soap/c/**", POINT_REST_OTHER, unsimulated_refuse,
     .feature = "the enterprise SOAP API"},
    {0},
};

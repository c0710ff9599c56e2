#include "sender/receiver/interface_query.h"

#include <glib.h>

static void append_literal(GString *query, const char *text)
{
    g_string_append_c(query, '\'');
    for (; *text; text++) {
        if (*text == '\'' || *text == '\\')
            g_string_append_c(query, '\\');
        g_string_append_c(query, *text);
    }
    g_string_append_c(query, '\'');
}

char *interface_query_path(const struct login *login, const char *fields, const char *integration,
                           const char *interface)
{
    g_autoptr(GString) query = g_string_new(NULL);
    g_string_printf(query, "SELECT %s FROM " SKYVVA "Interfaces__c WHERE Name = ", fields);
    append_literal(query, interface);
    g_string_append(query, " AND " SKYVVA "Integration__r.Name = ");
    append_literal(query, integration);
    g_autofree char *escaped = g_uri_escape_string(query->str, NULL, false);
    return g_strdup_printf("/services/data/v%s/query?q=%s", login_api_version(login), escaped);
}

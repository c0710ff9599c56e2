#include "sender/receiver/interface_query.h"

#include "sender/soql_text.h"

#include <glib.h>

char *interface_query_soql(const char *fields, const char *integration, const char *interface)
{
    g_autofree char *interface_literal = soql_text_quote(interface);
    g_autofree char *integration_literal = soql_text_quote(integration);
    return g_strdup_printf("SELECT %s FROM " SKYVVA "Interfaces__c WHERE Name = %s AND " SKYVVA
                           "Integration__r.Name = %s",
                           fields, interface_literal, integration_literal);
}

char *interface_query_path(const struct login *login, const char *fields, const char *integration,
                           const char *interface)
{
    g_autofree char *soql = interface_query_soql(fields, integration, interface);
    return soql_text_path(login_api_version(login), "query", soql);
}

#include "sender/soql_text.h"

#include <glib.h>
#include <stdbool.h>

char *soql_text_quote(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), false);
}

char *soql_text_path(const char *version, const char *resource, const char *soql)
{
    g_autofree char *escaped = g_uri_escape_string(soql, NULL, false);
    return g_strdup_printf("/services/data/v%s/%s?q=%s", version, resource, escaped);
}

#include "sender/source/soql_call.h"

char *soql_call_quote(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "'", "\\'", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '\''), '\''), false);
}

struct login_call *soql_call_get(struct channel *channel, const char *path, login_done_fn *done, void *user)
{
    const char *headers[] = {"Accept", "application/json", "Sforce-Call-Options", channel->call_options,
                             NULL};
    return login_call(channel->env.login, &(struct login_request){.path = path, .headers = headers}, done,
                      user);
}

struct login_call *soql_call_query(struct channel *channel, const char *version, const char *resource,
                                   const char *soql, login_done_fn *done, void *user)
{
    g_autofree char *escaped = g_uri_escape_string(soql, NULL, false);
    g_autofree char *path = g_strdup_printf("/services/data/v%s/%s?q=%s", version, resource, escaped);
    return soql_call_get(channel, path, done, user);
}

struct span soql_call_first(struct span result)
{
    struct span_walk record = span_walk(span_get(result, "records"));
    return span_next(&record) ? record.value : (struct span){0};
}

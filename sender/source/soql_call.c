#include "sender/source/soql_call.h"

#include "sender/soql_text.h"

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
    g_autofree char *path = soql_text_path(version, resource, soql);
    return soql_call_get(channel, path, done, user);
}

struct span soql_call_first(struct span result)
{
    struct span_walk record = span_walk(span_get(result, "records"));
    return span_next(&record) ? record.value : (struct span){0};
}

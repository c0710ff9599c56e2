#include "base/address.h"

#include <arpa/inet.h>
#include <glib.h>

/* Whether `host` is `domain`, or a name under it. */
static bool is_within(const char *host, const char *domain)
{
    if (strlen(host) < strlen(domain))
        return false;
    const char *tail = host + strlen(host) - strlen(domain);
    return g_ascii_strcasecmp(tail, domain) == 0 && (tail == host || tail[-1] == '.');
}

bool address_is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address))
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return is_within(host, "localhost") || g_str_equal(host, "::1") || g_str_equal(host, "[::1]");
}

static const char *first_variable(const char *const *names)
{
    for (; *names; names++) {
        const char *value = g_getenv(*names);
        if (value && *value)
            return value;
    }
    return NULL;
}

static bool is_exempt(const char *host)
{
    const char *list = first_variable((const char *const[]){"no_proxy", "NO_PROXY", NULL});
    g_auto(GStrv) domains = g_strsplit_set(list ? list : "", ", ", 0);
    for (char **domain = domains; *domain; domain++)
        if (g_str_equal(*domain, "*") || (**domain && is_within(host, *domain + (**domain == '.'))))
            return true;
    return false;
}

char *address_proxy(const char *host)
{
    const char *proxy =
        first_variable((const char *const[]){"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", NULL});
    if (!proxy || address_is_loopback(host) || is_exempt(host))
        return NULL;
    return g_strconcat(strstr(proxy, "://") ? "" : "http://", proxy, NULL);
}

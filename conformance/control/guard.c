#include "conformance/control/guard.h"

#include "base/address.h"

#include <string.h>

static char *host_of(const char *header)
{
    return header[0] == '[' ? g_strndup(header + 1, strcspn(header + 1, "]"))
                            : g_strndup(header, strcspn(header, ":"));
}

/* An address, unlike a name, cannot be pointed here by somebody else. */
static bool is_own_host(const struct guard *guard, const char *header)
{
    g_autofree char *host = host_of(header);
    bool is_own_name = guard->hostname && g_ascii_strcasecmp(host, guard->hostname) == 0;
    bool is_own_address = guard->beyond_loopback && g_hostname_is_ip_address(host);
    return address_is_loopback(host) || is_own_name || is_own_address;
}

const char *guard_check_origin(const struct guard *guard, const struct http_exchange *exchange)
{
    const char *host = http_exchange_header(exchange, "Host"),
               *origin = http_exchange_header(exchange, "Origin");
    if (!host || !is_own_host(guard, host))
        return "the Host header does not name this server; give `serve` its name with --hostname";
    const char *origin_host = origin ? strstr(origin, "://") : NULL;
    if (origin && (!origin_host || g_ascii_strcasecmp(origin_host + strlen("://"), host) != 0))
        return "requests from another Origin are refused";
    return NULL;
}

static char *offered_token(const char *header)
{
    if (header && g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return g_strdup(header + strlen("Bearer "));
    if (!header || g_ascii_strncasecmp(header, "Basic ", strlen("Basic ")) != 0)
        return NULL;
    gsize length;
    g_autofree char *pair = (char *)g_base64_decode(header + strlen("Basic "), &length);
    const char *colon = memchr(pair, ':', length);
    return colon ? g_strndup(colon + 1, length - (gsize)(colon + 1 - pair)) : NULL;
}

bool guard_check_token(const struct guard *guard, const struct http_exchange *exchange)
{
    if (!guard->token)
        return true;
    g_autofree char *offered = offered_token(http_exchange_header(exchange, "Authorization"));
    return offered && strlen(offered) == strlen(guard->token) &&
           gnutls_memcmp(offered, guard->token, strlen(offered)) == 0;
}

#include "sender/url.h"

#include "base/address.h"

#include <glib.h>
#include <string.h>

bool url_is_loopback(const char *url)
{
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return false;
    return address_is_loopback(host);
}

bool url_is_confidential(const char *url)
{
    return g_str_has_prefix(url, "https://") || (g_str_has_prefix(url, URL_PLAIN) && url_is_loopback(url));
}

bool url_is_private(const char *url)
{
    g_autofree char *host = NULL;
    if (strpbrk(url, "@?#\\ \t\r\n") ||
        !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) || !*host)
        return false;
    return url_is_confidential(url);
}

char *url_authority(const char *url)
{
    const char *authority = strstr(url, "://") + strlen("://");
    return g_strndup(authority, strcspn(authority, "/"));
}

bool url_is_endpoint(const char *endpoint)
{
    g_autofree char *url =
        g_strconcat(g_str_has_prefix(endpoint, URL_PLAIN) ? "" : "https://", endpoint, NULL);
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return parts && g_uri_get_port(parts) > 0 && !*g_uri_get_path(parts) && url_is_private(url);
}

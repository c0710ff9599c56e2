#include "sender/address.h"

#include <glib.h>
#include <string.h>

bool address_is_loopback(const char *url)
{
    g_autofree char *host = NULL;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL))
        return false;
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_str_has_suffix(host, ".localhost") ||
           strcmp(host, "::1") == 0 || (g_hostname_is_ip_address(host) && g_str_has_prefix(host, "127."));
}

bool address_is_private(const char *url)
{
    g_autofree char *host = NULL;
    if (strpbrk(url, "@?#\\ \t\r\n") ||
        !g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, NULL, NULL) || !*host)
        return false;
    return g_str_has_prefix(url, "https://") ||
           (g_str_has_prefix(url, ADDRESS_PLAIN) && address_is_loopback(url));
}

char *address_authority(const char *url)
{
    const char *authority = strstr(url, "://") + strlen("://");
    return g_strndup(authority, strcspn(authority, "/"));
}

bool address_is_endpoint(const char *endpoint)
{
    g_autofree char *url =
        g_strconcat(g_str_has_prefix(endpoint, ADDRESS_PLAIN) ? "" : "https://", endpoint, NULL);
    g_autoptr(GUri) parts = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return parts && g_uri_get_port(parts) > 0 && !*g_uri_get_path(parts) && address_is_private(url);
}

#include "base/address.h"

#include <arpa/inet.h>
#include <glib.h>

bool address_is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address))
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return g_ascii_strcasecmp(host, "localhost") == 0 || g_str_equal(host, "::1") ||
           g_str_equal(host, "[::1]");
}

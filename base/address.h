/* Telling this machine from others, and the way to those. */
#pragma once

#include <stdbool.h>

/* Whether a host name or a numeric address, IPv6 with or without brackets, is localhost, a name under it, or
 * in loopback. The clients connect to such a host without asking a resolver or a proxy. */
bool address_is_loopback(const char *host);

/* The URL of the proxy that the environment names for TLS connections to `host`, read as libcurl reads it; or
 * NULL. The caller frees it. */
char *address_proxy(const char *host);

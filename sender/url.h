/* The addresses to which the sender may give a secret. */
#pragma once

#include <stdbool.h>

#define URL_PLAIN "http://"

/* Whether `url` names this machine. */
bool url_is_loopback(const char *url);

/* Whether `url` is https, or http to this machine. */
bool url_is_confidential(const char *url);

/* The same, and it has no user, query or fragment. */
bool url_is_private(const char *url);

/* Whether `endpoint` is HOST:PORT, or URL_PLAIN and a HOST:PORT on this machine. */
bool url_is_endpoint(const char *endpoint);

/* The HOST[:PORT] of a private address. The caller frees it. */
char *url_authority(const char *url);

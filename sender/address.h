/* The addresses to which the sender may give a secret. */
#pragma once

#include <stdbool.h>

#define ADDRESS_PLAIN "http://"

/* Whether `url` names this machine. */
bool address_is_loopback(const char *url);

/* Whether `url` is https, or http to this machine, with no user, query or fragment. */
bool address_is_private(const char *url);

/* Whether `endpoint` is HOST:PORT, or ADDRESS_PLAIN and a HOST:PORT on this machine. */
bool address_is_endpoint(const char *endpoint);

/* The HOST[:PORT] of a private address. The caller frees it. */
char *address_authority(const char *url);

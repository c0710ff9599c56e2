/* Telling this machine from others. */
#pragma once

#include <stdbool.h>

/* Whether a host name or a numeric address, IPv6 with or without brackets, is localhost or in loopback. */
bool address_is_loopback(const char *host);

/* Who may use the control API and the console. A web page on another site can make a browser call loopback,
 * by its address or by a name that it points there, so every request must name this server in Host and come
 * from no other Origin. */
#pragma once

#include "base/http_server.h"

struct guard {
    const char *hostname; /* a further name of this server, or NULL */
    const char *token;    /* NULL if none is needed */
    bool beyond_loopback;
};

/* Why the request is foreign, or NULL. */
const char *guard_check_origin(const struct guard *guard, const struct http_exchange *exchange);

/* Whether it carries the token, as `Authorization: Bearer` or as the password of `Basic`. */
bool guard_check_token(const struct guard *guard, const struct http_exchange *exchange);

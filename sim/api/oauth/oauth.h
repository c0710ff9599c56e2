/* Signing in: the OAuth endpoints, the identity URL, and the SOAP partner login. */
#pragma once

#include "sim/api/router.h"

extern const struct route oauth_routes[];

/* The identity URL of a user. It lives as long as the request. */
const char *oauth_identity_url(struct api_request *request, const struct auth_user *user);

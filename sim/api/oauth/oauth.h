/* Signing in: the OAuth endpoints, the identity URL, and the SOAP partner login. */
#pragma once

#include "sim/api/router.h"

extern const struct route oauth_routes[], oauth_browser_routes[], soap_routes[];
extern const struct api_family oauth_browser_family, soap_family;

/* The identity URL of a user. It lives as long as the request. */
const char *oauth_identity_url(struct api_request *request, const struct auth_user *user);

/* What the files of this folder share. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/api/oauth/oauth.h"
#include "sim/auth/sessions.h"

#define OAUTH_SCOPE "api id"
#define OAUTH_REFRESH_SCOPE "api id refresh_token"

api_handler oauth_token, oauth_userinfo, oauth_identity;

/* The app that the request's client credentials name. A secret that is given must be right. */
const struct auth_app *oauth_client(struct api_request *request, bool needs_secret, GError **error);

/* Checks a JWT bearer assertion, and returns its user and app. */
const struct auth_user *oauth_check_assertion(struct api_org *org, const char *assertion,
                                              const char *instance_url, const struct auth_app **app,
                                              GError **error);

/* It lives as long as the request. */
const char *oauth_full_name(struct api_request *request, const struct auth_user *user);

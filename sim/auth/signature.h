/* RS256 signatures, checked against an app's PEM certificate or public key. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool signature_is_key(const char *pem);
bool signature_holds(const char *pem, const char *text, size_t length, GBytes *signature);

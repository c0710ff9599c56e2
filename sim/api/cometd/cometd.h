/* The Streaming API: Bayeux over HTTP long polling. */
#pragma once

#include "sim/api/api_org.h"

#include <glib.h>
#include <stdbool.h>

struct cometd;
struct http_exchange;

struct cometd *cometd_new(struct api_org *org);

/* Call after faults_cut_all(), and before bus_free(). */
void cometd_free(struct cometd *cometd);

bool cometd_owns_path(const char *path);
void cometd_serve(struct cometd *cometd, struct http_exchange *exchange);

/* Both forget every client. A held poll is told "Unknown client" by the first, and cut by the second. */
void cometd_forget_clients(struct cometd *cometd);
void cometd_cut_clients(struct cometd *cometd);

unsigned cometd_client_count(const struct cometd *cometd);

/* The `const struct auth_user *` of each subscription to `channel`, oldest first. The caller unrefs it. */
GPtrArray *cometd_subscribers(const struct cometd *cometd, const char *channel);

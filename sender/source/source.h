/* The kinds of source that a channel can have. */
#pragma once

#include "sender/channel.h"
#include "sender/flow/endpoint.h"

extern const struct source_kind feed_source;  /* events, on either transport */
extern const struct source_kind query_source; /* the saved query of a SKYVVA Interface */
extern const struct source_kind https_source; /* POSTs from a caller */

/* The endpoint of an https channel, or NULL for any other. Borrowed. */
struct endpoint *https_endpoint(const struct channel *channel);

/* Runs SOQL for a channel. */
#pragma once

#include "base/span.h"
#include "sender/channel.h"

/* GETs `path`, which is from the root of the instance, in the channel's name. */
struct login_call *soql_call_get(struct channel *channel, const char *path, login_done_fn *done, void *user);

/* Sends `soql` to `resource`, such as "query" or "tooling/query", at this API version. */
struct login_call *soql_call_query(struct channel *channel, const char *version, const char *resource,
                                   const char *soql, login_done_fn *done, void *user);

/* The first record of a result, or the empty span. */
struct span soql_call_first(struct span result);

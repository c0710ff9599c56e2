/* The records that each user has viewed lately. Through the API, only a query with FOR VIEW views any. */
#pragma once

#include "sim/api/query/query.h"

struct recent;

struct recent *recent_new(void);
void recent_free(struct recent *recent);

bool recent_note_viewed(struct recent *recent, const struct api_request *request,
                        const struct soql_plan *plan, GError **error);

/* As query_write_recent(). */
void recent_write(const struct recent *recent, const struct api_request *request, const struct object *object,
                  size_t most, GString *out);

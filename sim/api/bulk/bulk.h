/* Bulk API 2.0 and 1.0: jobs that write or read many records, in the background and by the org's calendar. */
#pragma once

#include "sim/api/router.h"

struct bulk;

/* The routes of 2.0 belong to the REST API, and those of 1.0 are a family of their own. */
extern const struct route bulk2_routes[], bulk1_routes[];
extern const struct api_family bulk1_family;

struct bulk *bulk_new(struct api_org *org);
extern const struct part bulk_part;

/* What the last 24 hours have used. */
int64_t bulk_batches_used(struct bulk *bulk);
int64_t bulk_query_jobs_used(struct bulk *bulk);

/* SKYVVA's managed package: its objects, the integrations of the org file, and its Apex REST endpoints.
 *
 * Integrations, groups, interfaces, baskets and messages are ordinary records, and all state is in them. So
 * an edit through the REST API takes effect just as one in the org file does. */
#pragma once

#include "sim/api/router.h"

struct node;
struct skyvva;

/* The org key `skyvva`, and the step `reprocess`. */
extern const struct shape skyvva_shape, skyvva_reprocess_shape;

extern const struct route skyvva_routes[];

/* Adds the package to the org's metadata, so call it before the first definition. */
struct skyvva *skyvva_new(struct api_org *org);

/* Writes records, so call it once the users exist. */
extern const struct part skyvva_part;

/* The step `reprocess` works off an interface's waiting baskets, oldest first. The check has no effect. Call
 * it outside any transaction. */
bool skyvva_reprocess_check(struct api_org *org, const struct node *step, GError **error);
bool skyvva_reprocess(struct api_org *org, const struct node *step, GError **error);

/* Appends a JSON array of the baskets, oldest first, each with the fields of a `basket` entry in the journal.
 */
void skyvva_write_baskets(struct api_org *org, GString *out);

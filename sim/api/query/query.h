/* The REST resources `query` and `queryAll`, and the locators that page through their results. */
#pragma once

#include "sim/api/router.h"
#include "sim/soql/cursor.h"

struct node;
struct query_api;

/* The org key `queryPageSize`. */
extern const struct shape query_page_size_shape;

extern const struct route query_routes[];
api_handler query_serve, query_serve_all;

/* Holds prepared statements: free it before the database is closed. */
struct query_api *query_new(struct api_org *org);
void query_free(struct query_api *query);
bool query_define(struct query_api *query, const struct node *definition, GError **error);

/* Makes every locator handed out so far invalid. */
void query_expire_locators(struct query_api *query);

/* For writers of their own: a plan, borrowed until the next query, and a cursor over it. */
const struct soql_plan *query_plan(struct query_api *query, const char *soql,
                                   const struct soql_caller *caller, GError **error);
bool query_open(struct query_api *query, const struct soql_plan *plan, struct soql_cursor *cursor,
                GError **error);

/* Appends the body that `query` would answer with, but with all rows on one page and no locator. Fails with
 * an SF_ERROR and appends nothing. */
bool query_run(struct query_api *query, const struct soql_caller *caller, const char *soql, GString *out,
               GError **error);

/* The same, as the org itself and for a reader with no use for a locator: past `max_rows`, `done` is false.
 */
bool query_rows(struct api_org *org, const char *soql, size_t max_rows, GString *out, GError **error);

/* Appends an array of the records that the user has read with FOR VIEW, newest first. `object` may be NULL.
 */
void query_write_recent(const struct api_request *request, const struct object *object, size_t most,
                        GString *out);

/* Whether query_rows() would accept the query. */
bool query_check(struct api_org *org, const char *soql, GError **error);

/* What a flow's conditions and `${...}` placeholders can see of a run: `body`, `original` (the body as it
 * arrived), `headers`, `properties`, `variables`, `status` (of the last `http` step), `error`, `channel` and
 * `message` (its ID).
 *
 * A placeholder that finds nothing fails its step, unless it ends in `?`. A value may also be an expression:
 * a mapping with one of the keys `$simple`, `$xpath` and `$nodes`. */
#pragma once

#include "base/shape.h"
#include "sender/flow/run.h"

#define HEADER_HTTP_STATUS "CamelHttpResponseCode"

/* The keys of `when` and `check`. */
extern const struct shape scope_condition_shape;

extern const struct shape scope_expression_shape;
extern const struct shape scope_text_shape; /* text with placeholders, or an expression */

bool scope_is_expression(const struct node *node);

/* Each takes NULL. */
bool scope_check_condition(const struct node *condition, GError **error);
bool scope_check_xpath(const struct node *path, GError **error);

/* Refuses a placeholder that starts with none of the names above, and an expression that cannot be read. */
bool scope_check_templates(const struct node *tree, GError **error);

/* `why` may be NULL. */
bool scope_matches(struct flow_run *run, const struct node *condition, GString *why);

/* Each fills in the placeholders and returns a new value; or fails the run, and returns NULL. */
char *scope_text(struct flow_run *run, const struct node *scalar);
char *scope_url(struct flow_run *run, const struct node *scalar); /* percent-encodes what it puts in */

/* A scalar that is one placeholder alone keeps the type of its value. If that is optional and missing, its
 * key is left out. */
json_t *scope_json(struct flow_run *run, const struct node *tree);

/* content_value() of the run's content or its original; or NULL, having failed the run. Borrowed. */
json_t *scope_body(struct flow_run *run, struct content *content);

/* The run's latest error as `error` shows it, as a new reference; or NULL. */
json_t *scope_error(struct flow_run *run);

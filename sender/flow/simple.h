/* Camel's Simple language, in which an iFlow writes its values and conditions.
 *
 * Where `run` is NULL the text is only checked. A header or property that is not there is null, as in Camel,
 * and gives empty text. */
#pragma once

#include "sender/flow/run.h"

/* A new reference, which is json_null() for nothing; or NULL with `error` set. One `${...}` alone keeps the
 * type of its value. */
json_t *simple_value(struct flow_run *run, const char *text, GError **error);

/* False with `error` set if the condition cannot be read. */
bool simple_holds(struct flow_run *run, const char *text, GError **error);

/* A value as Simple writes it into text. The caller frees it. */
char *simple_text_of(const json_t *value);

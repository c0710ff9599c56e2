/* Whether the values of an event arrive whole. A consumer may rename, drop and reshape fields, so a plain
 * event first shows which values it hands on, and in what form. Only those are looked for in other events. */
#pragma once

#include "conformance/checker/arrival.h"

/* Whether the consumer hands on this field, as the plain event shows. */
bool damage_is_handed_on(const struct arrival *plain, const char *path);

/* Whether that holds for some field of `event`. */
bool damage_hands_on_any(const struct arrival *plain, const struct arrival *event);

/* Whether each value of `hard` that the consumer hands on has arrived whole. `why`, which may be NULL, gains
 * a line for the first that has not. */
bool damage_is_absent(const struct arrival *plain, const struct arrival *hard, GString *why);

/* Appends a line for each way in which the consumer's mapping loses a part of every value, such as its case.
 * Such values are judged by what is left of them. */
void damage_tell_losses(const struct arrival *plain, GString *out);

/* Whether `event` has come without the values of `earlier`, which is about another record. They are left over
 * where a consumer fills one object again and again. If not `why`, which may be NULL, gains a line. */
bool damage_is_no_leak(const struct arrival *earlier, const struct arrival *event, GString *why);

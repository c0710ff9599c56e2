/* The matcher behind `expect`, and behind `when` and `check` in faults and flows.
 *
 * A mapping matches on the keys it gives, a list in full, and a number stands for a list of that length.
 * A plain scalar takes the type of the value it meets; a quoted one matches only text. Operators:
 *   $exact: X      X, with no further keys at any depth
 *   $contains: X   text that holds X; a list with an element that matches X, or each element of a list X
 *   $absent: BOOL  the key is missing, which is not the same as null
 *   $gte, $lte     bounds on a number (even as text), a list's length, a duration in ms, an instant, or other
 *                  text in byte order
 *   $xpath: EXPR   XML text for which EXPR is true; or {EXPR: X}, whose string value matches X
 *   $type: WORD    string, number, boolean, null, array or object
 *   $not: X        anything that X does not match, unless that is because a bound or an XPath met a value of
 *                  the wrong kind */
#pragma once

#include "base/node.h"

/* Refuses unknown operators and wrong operands, with their place. */
bool match_check(const struct node *pattern, GError **error);

/* `actual` is NULL for a missing value. On a mismatch `why`, which may be NULL, gains a line such as
 * `items[0].fields.Phone: expected null, got "1"`. */
bool match(const struct node *pattern, const json_t *actual, GString *why);

/* Where match() stops at the first mismatch, this gives `why` a line for each. */
void match_list_mismatches(const struct node *pattern, const json_t *actual, GString *why);

/* JSON or XML text that is too large to look into matches nothing, not even under `$not`. This form tells
 * that from a mismatch, by setting `error`. */
bool match_or_refuse(const struct node *pattern, const json_t *actual, GString *why, GError **error);

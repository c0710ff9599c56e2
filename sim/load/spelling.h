/* Rewrites numbers, dates and checkboxes from the way spreadsheets show them to the way the API takes them.
 */
#pragma once

#include "base/node.h"
#include "sim/meta/meta.h"

enum date_order { ORDER_DAY_FIRST, ORDER_MONTH_FIRST, ORDER_UNKNOWN };
enum decimal_mark { MARK_POINT, MARK_COMMA, MARK_UNKNOWN };

struct spelling {
    enum date_order order;
    enum decimal_mark mark;
    bool comma_separated; /* as the API's own files are, in which a lone point is always the decimal mark */
};

/* Sets `out` to the cell's text, rewritten if it is in a form known here. Fails if it can be read two ways.
 */
bool spelling_read(const struct spelling *spelling, const struct field *field, const struct node *cell,
                   GString *out, GError **error);

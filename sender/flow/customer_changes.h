/* The tutorial's "Build Customer Changes": one item for each record of a change event, with the Name, Phone
 * and Website that changed, and an explicit null for each that was cleared.
 *
 * Where the tutorial is silent: a create or undelete gives the fields that have a value, and a delete, or an
 * update of other fields, gives an item with no fields. */
#pragma once

#include "base/jw.h"

/* Appends `{"items":[...]}` and returns NULL; or returns why the message is refused, which the caller frees.
 */
char *customer_changes(const json_t *headers, const json_t *body, GString *out);

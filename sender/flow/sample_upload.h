/* Made-up ERP uploads in the shape of the Auto-Switch tutorial: Accounts, each with its Contacts. The same
 * description always gives the same records, so sending one twice updates what it created. */
#pragma once

#include "base/shape.h"

extern const struct shape sample_upload_shape;

/* Refuses a description whose upload would be too large for an endpoint. */
bool sample_upload_check(const struct node *description, GError **error);

GString *sample_upload(const struct node *description);

/* The objects and fields that SKYVVA's package installs, and how its records are found. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/records/records.h"

/* A name in the package's namespace. */
#define SKYVVA(name) "skyvvasolutions__" name

#define SKYVVA_INTEGRATION SKYVVA("Integration__c")
#define SKYVVA_GROUP SKYVVA("Interface_Group__c")
#define SKYVVA_INTERFACE SKYVVA("Interfaces__c")
#define SKYVVA_BASKET SKYVVA("Basket__c")
#define SKYVVA_MESSAGE SKYVVA("IMessage__c")

enum { SKYVVA_COMMENT_LENGTH = 32768, SKYVVA_DATA_LENGTH = 131072, SKYVVA_TEXT_LENGTH = 255 };

extern const struct package skyvva_package;

/* Whether `object` is the Integration, the Interface or the group. */
bool skyvva_holds_settings(const char *object);

/* The records of `object` whose text field has that value, or all if `field` is NULL, oldest first. The
 * caller unrefs the array. */
GPtrArray *skyvva_find_all(struct api_org *org, const char *object, const char *field, const char *value);

/* The caller's copy of the oldest record of that name, or NULL. `integration_id` is NULL for an Integration.
 */
struct record *skyvva_find(struct api_org *org, const char *object, const char *integration_id,
                           const char *name);

/* A deployed interface in `direction` (Inbound or Outbound), or NULL with an SF_ERROR. `integration` is a
 * name or an ID. */
struct record *skyvva_need_interface(struct api_org *org, const char *integration, const char *name,
                                     const char *direction, GError **error);

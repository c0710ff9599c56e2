/* Replaces field values with made-up ones of the same type. Equal values get equal masks and different ones
 * differ, and a mask says nothing of its value but when that was first met. */
#pragma once

#include "base/jw.h"
#include "sim/meta/meta.h"

struct mask;

struct mask *mask_new(void);
void mask_free(struct mask *mask);

/* A new reference. Nulls, empty text and record IDs stay as they are. A checkbox is false wherever `field`
 * has the value that it was first met with, so only its changes show. */
json_t *mask_value(struct mask *mask, enum field_type type, const char *field, json_t *value);

/* The same for a key of an event's header, whose value stays if it has a form that only Salesforce gives it.
 */
json_t *mask_header(struct mask *mask, const char *key, json_t *value);

/* The made-up value of this number, as a new reference. */
json_t *mask_make(enum field_type type, unsigned number);

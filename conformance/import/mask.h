/* Replaces field values with made-up ones of the same type. Equal values get equal masks and different ones
 * differ, and a mask says nothing of its value but when that was first met. */
#pragma once

#include "base/jw.h"
#include "sim/meta/meta.h"

struct mask;

struct mask *mask_new(void);
void mask_free(struct mask *mask);

/* A new reference. Nulls, empty text, checkboxes and IDs stay as they are. */
json_t *mask_value(struct mask *mask, enum field_type type, json_t *value);

/* The made-up value of this number, as a new reference. */
json_t *mask_make(enum field_type type, unsigned number);

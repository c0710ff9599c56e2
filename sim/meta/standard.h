/* The objects that every org has, as tables. */
#pragma once

#include "sim/meta/meta.h"

/* Fields are in change-event order. An address, geolocation or person's name stands for its members too. */
struct object_template {
    const char *name, *label, *plural_label, *prefix;
    unsigned flags;
    const struct field *fields;
    size_t field_count;
};

extern const struct object_template standard_objects[];
extern const size_t standard_object_count;

/* What a custom object and a platform event have before fields of their own. */
extern const struct object_template custom_object_template, platform_event_template;

/* The objects that every org has, as tables. */
#pragma once

#include "sim/meta/meta.h"

/* Fields are in change-event order. An address, geolocation or person's name stands for its members too. */
struct object_template {
    const char *name, *label, *plural_label, *prefix;
    unsigned flags;
    const struct field *fields;
    size_t field_count;
    const struct validation_rule *rules;
    const char *const *const *seeds;
};

/* Of const struct object_template. An object's place here is its slot in every org. */
const GPtrArray *standard_templates(void);

/* The template's place, or -1. */
int standard_index(const char *name);

/* What each kind of custom object has before fields of its own. */
extern const struct object_template custom_object_template, platform_event_template, custom_metadata_template,
    list_setting_template, hierarchy_setting_template;

/* See meta_name_object(). */
extern const struct object_template name_template;

/* GET /state: what the console shows of an org, and what its forms offer. */
#pragma once

#include <glib.h>

struct org;

/* Appends {calendar, channels, baskets, objects: [{name, event, fields: [{name, type, readOnly}]}],
 * faultPoints, errors}. */
void control_write_state(GString *out, struct org *org);

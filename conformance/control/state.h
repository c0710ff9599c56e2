/* GET /state: what the console shows of an org, and what its forms offer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct org;

/* Appends {senderRunning, first and last (of the journal), calendar, channels, baskets, objects: [{name,
 * event, fields: [{name, type, readOnly}]}], faultPoints, errors}. */
void control_write_state(GString *out, struct org *org, bool sender_running);

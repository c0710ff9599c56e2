/* GET /state: what the console shows of an org, and what its forms offer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct org;
struct subject;

/* Appends {session, senderRunning, sender?, flows, faults, first and last (of the journal), calendar,
 * channels, baskets, objects: [{name, event, createable, deletable, nameField?, fields: [{name, type,
 * readOnly, required?, values?}]}], faultPoints, errors}. */
void control_write_state(GString *out, struct org *org, const char *session, const struct subject *guest);

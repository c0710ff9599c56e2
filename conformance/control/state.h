/* GET /state: what the console shows of an org, and what its forms offer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct org;
struct subject;

/* The time from a start or a reset to the next reset. */
struct org_session {
    char *id;
    int64_t first_seq; /* of the journal, which may have dropped that entry since */
};

/* Appends {session, began (its first entry), senderRunning, sender?, flows, faults, first and last (of the
 * journal), calendar, channels, baskets, objects: [{name, event, createable, deletable, nameField?, fields:
 * [{name, type, readOnly, required?, values?}]}], faultPoints, errors}. */
void control_write_state(GString *out, struct org *org, const struct org_session *session,
                         const struct subject *live_sender);

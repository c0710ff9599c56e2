/* Checks what a scenario's sender and flow name against its org. */
#pragma once

#include "conformance/scenario.h"

#include <jansson.h>

struct org;

/* A name is known if the org has it at the start or after the last `define`. */
struct org_stages {
    const struct org *first, *last;
};

/* Fails at an object or field of an `eventFilter` or a flow step that is unknown, with the nearest name. */
bool sender_names_check(const struct scenario *scenario, struct org_stages orgs, json_t *warnings,
                        GError **error);

/* Adds a key to `warnings` for each unknown channel and managed subscription. Those are no errors, since a
 * scenario may be about just that. */
void sender_names_warn(const struct scenario *scenario, struct org_stages orgs, json_t *warnings);

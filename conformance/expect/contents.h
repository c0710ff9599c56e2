/* The expectations about what is in the messages of a consumer whose mapping is not known. */
#pragma once

#include "conformance/expect/probe.h"

extern const struct shape contents_shape;
probe_test test_contents;
probe_check check_contents;

/* Sets a key of `fields` for each field of the plain event: true if the consumer hands it on, unless it is
 * true already. Returns whether the pattern has anything to judge in this consumer's messages. If that is
 * whole values, `losses` gains the lines of damage_tell_losses. */
bool contents_survey(struct step_context *context, const struct node *pattern, json_t *fields,
                     GString *losses);

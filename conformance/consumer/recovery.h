/* How long a consumer took to get over each piece of trouble, and what that cost. */
#pragma once

#include "base/journal.h"

#include <jansson.h>

/* A new array with an object for each recovery that the journal shows:
 *   after       the point of the last fault, or "heal"
 *   by          "subscribed", "delivered" or "call": the kind of entry that shows the consumer back
 *   ms          the time between those two
 *   troubleMs   the time from the first fault to the last, or to the healing
 *   tries       how many requests met a fault
 *   logins      from the first fault until the consumer was back
 *   deliveries  the events that the org sent from the first fault until the next trouble or the end */
json_t *recovery_list(const struct journal *journal);

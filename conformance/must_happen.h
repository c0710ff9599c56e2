/* A scenario's `mustHappen`: the trouble without which it proves nothing. Each key says in words what has to
 * occur, and its value gives a kind of journal entry with a pattern that one such entry must match. */
#pragma once

#include "base/journal.h"
#include "base/node.h"

/* Refuses an unknown kind of entry and a wrong pattern. `list` may be NULL. */
bool must_happen_check(const struct node *list, GError **error);

/* The key of the first thing that has not happened, or NULL. Borrowed. */
const struct node *must_happen_missed(const struct node *list, const struct journal *journal);

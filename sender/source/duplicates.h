/* The events that a channel has already taken: in memory for Message Expiration and, with persistentDedupe,
 * in the state for longer than the org retains them. */
#pragma once

#include "sender/channel.h"

/* Past this many, the window forgets its oldest early. A repeat of one of those passes; nothing is lost. */
enum { DUPLICATES_MAX = 100000 };

struct duplicates;

struct duplicates *duplicates_new(struct channel *channel, GError **error);
void duplicates_free(struct duplicates *duplicates);

/* Remembers `key`, and says whether it was known. Writes in the caller's transaction. */
bool duplicates_note(struct duplicates *duplicates, const char *key);

/* While the window is held, nothing in it expires, and afterwards all of it has its whole time again. The
 * events behind one that keeps failing may come again for as long as it does. */
void duplicates_hold(struct duplicates *duplicates, bool held);

/* Lets an event that failed through again. What is stored stays: that is what makes delivery at most once. */
void duplicates_forget(struct duplicates *duplicates, const char *key);

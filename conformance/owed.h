/* Journals what the built-in sender's channels should read, which only the org can say: a channel that cannot
 * sign in knows neither its managed subscription's topic nor its query's rows. */
#pragma once

#include "conformance/world.h"

struct settings;

/* For `on_owed` of a struct sender_env, whose `data` is the world. */
void owed_journal(const struct settings *settings, const char *soql, void *world);

/* For `on_missed` and for sender_tell_unread(), likewise. */
void owed_journal_missed(const struct settings *settings, const char *soql, void *world);
void owed_journal_unread(const struct settings *settings, const char *soql, void *world);

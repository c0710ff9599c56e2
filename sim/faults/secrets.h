/* Keeps a client's credentials out of the journal, should it send one where it does not belong. */
#pragma once

#include <glib.h>

/* Writes a member of a journal entry, with `***` for each token of this org's making and for the value of
 * whatever is named like a credential. */
void secrets_put_masked(GString *entry, const char *key, const char *text);

/* What an import passed over, left out or made up, each with the places where it did. */
#pragma once

#include "base/node.h"

struct remarks;
typedef struct remarks Remarks; /* for g_autoptr(Remarks) */

struct remarks *remarks_new(void);
void remarks_free(struct remarks *remarks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Remarks, remarks_free)

/* Adds a place to a sentence, which has no full stop. */
void remarks_add(struct remarks *remarks, struct place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* How often remarks_add() has been called. */
unsigned remarks_count(const struct remarks *remarks);

/* Appends a line for each sentence, with its first places and the number of the others. */
void remarks_write(const struct remarks *remarks, GString *out);

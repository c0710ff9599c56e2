/* The messages of a scheduled query become records of the org, and an Interface that selects them. */
#pragma once

#include "conformance/import/draft.h"

/* Removes what is not a field of the record itself: parents, children and compounds. Call it first. */
void rows_flatten(struct draft *draft, const struct capture *capture);

void rows_add(struct draft *draft, const struct capture *capture);

/* Once all rows are there, makes up the records that their lookups point to. */
void rows_add_parents(struct draft *draft);

/* What a data folder keeps of the org as a whole, beside the tables of its parts. Without a folder, nothing
 * is kept and nothing is recalled. */
#pragma once

#include "base/node.h"

struct org;

/* Moves the calendar to where it was, and sets `moved_to`. Returns a new list: the org's first definition,
 * which is `definition` unless one was kept, and then the changes of each `define`. */
struct node *org_store_recall(struct org *org, const struct node *definition, GError **error);

/* For a new folder, once the org is whole. */
void org_store_seal(struct org *org);

void org_store_keep_define(struct org *org, const struct node *changes);
void org_store_keep_move(struct org *org);

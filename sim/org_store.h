/* The org's database: in memory, or one file in a data folder that only this process may have open. Besides
 * the tables of records and bus, the file keeps every `define` and how far the calendar has been moved. */
#pragma once

#include "base/node.h"

struct org;

/* Sets `db`, `persistent` and `restored`, and moves the calendar to where it was. */
bool org_store_open(struct org *org, GError **error);

/* Marks a new file as whole. One that lacks the mark is emptied when it is next opened. */
void org_store_seal(struct org *org);

/* Returns `definition` with the kept changes merged in, as a new reference. */
struct node *org_store_recall(struct org *org, const struct node *definition, GError **error);
void org_store_keep(struct org *org, const struct node *changes);

/* The steps that write records, one record a call.
 *
 * A check has no effect, and passes over values that still hold `${...}`. A run belongs between
 * records_begin() and records_end() or records_commit_late(); `record` is then an ID, and `id` receives
 * the ID of the record written. */
#pragma once

#include "sim/records/records.h"

/* create: {object, fields} */
bool record_step_check_create(struct records *records, const struct node *step, GError **error);
bool record_step_create(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error);

/* update: {record, fields}. `object` is that of the record, where the caller knows it. */
bool record_step_check_update(const struct object *object, const struct node *step, GError **error);
bool record_step_update(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error);

/* delete: {record} and undelete: {record} */
bool record_step_delete(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error);
bool record_step_undelete(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                          GError **error);

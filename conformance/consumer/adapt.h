/* Scenarios are written for the built-in sender. For a consumer:
 *  - each event and record gets a marker;
 *  - the suite's platform event becomes whatever feeds the consumer's own channel;
 *  - an `expect` of fates or of the target becomes one of the standard, and only `skyvva` keeps it as well;
 *  - a `wait` before an `expect` or `until` goes, since those wait by themselves. */
#pragma once

#include "conformance/consumer/consumer.h"

/* The names in the suite that a consumer's own replace. */
#define SUITE_EVENT "Order__e"
#define SUITE_CHANNEL "/event/" SUITE_EVENT
#define SUITE_OBJECT "Account"
#define SUITE_CHANGE_CHANNEL "/data/" SUITE_OBJECT "ChangeEvent"
#define SUITE_MARKER_FIELD "Ref__c"
#define SUITE_SUBSCRIPTION "Orders"

/* Refuses a consumer for whose channel no events could be made. */
bool adapt_check(const struct consumer *consumer, GError **error);

/* Why the scenario cannot judge the consumer, which the caller frees; or NULL. */
char *adapt_skip_reason(const struct consumer *consumer, const struct scenario *scenario);

/* The field in which a `create` or `update` step can carry a marker, or NULL. */
const char *adapt_name_field(const struct node *arguments);

/* Whether a step, which may be NULL, waits for something to hold: an `expect` or an `until`. */
bool adapt_is_check_step(const struct node *step);

bool adapt_is_target_fault(const struct node *step);

/* Whether a step deletes or undeletes records, or emits a gap event. */
bool adapt_is_delete_or_gap(const struct node *step);

/* Whether the scenario has such a step or an `expect` of `contents`, for which markers are not enough. */
bool adapt_reads_lines(const struct scenario *scenario);

/* Whether the scenario's Accounts become records of the object behind the consumer's own channel. */
bool adapt_takes_own_object(const struct consumer *consumer, const struct scenario *scenario);

/* The `expect` step. It reads the journal, and the org's records; never the subject's own state. */
#pragma once

#include "conformance/checker/finding.h"
#include "conformance/step.h"

extern const struct shape expect_shape;
step_check expect_check;
step_run expect_run;

/* Refuses a field of an event that a flow's conditions deny, and that the org lacks. `flow` may be NULL. */
bool expect_check_flow(const struct rehearsal *rehearsal, const struct node *flow, GError **error);

/* Refuses a key that a fault's `when` denies, and that no request at its point could have. */
bool expect_check_fault(const struct rehearsal *rehearsal, const struct node *fault, GError **error);

/* The failure of each check of an `expect` step that does not hold now, and of each value in it. Some come
 * twice. Free it with g_strfreev. */
char **expect_list_mismatches(struct step_context *context, const struct node *step);

/* What a run remembers from one `expect` to the next. Borrows `journal`. */
struct expectations *expectations_new(const struct journal *journal);
void expectations_free(struct expectations *expectations);

/* The checker, once it has read all there is. Borrowed. */
struct checker *expectations_checker(struct expectations *expectations);

/* The last standard that was expected, or else the default one. */
enum standard expectations_standard(const struct expectations *expectations);

/* Fails if an event has ended lost or pending and no `expect` saw it so, or if a standard that was expected
 * is no longer met. */
bool expectations_conclude(struct expectations *expectations, int64_t now_ms, const struct node *at,
                           GError **error);

/* The kind of journal entry that the last failed check was about, or NULL. Borrowed. */
const char *expectations_evidence(const struct expectations *expectations);

/* Checks a scalar that is a query, and may have placeholders. */
bool rehearse_soql(struct rehearsal *rehearsal, const struct node *soql, GError **error);

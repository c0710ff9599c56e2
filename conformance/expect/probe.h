/* What the keys of `expect` share. Each key is a row of the table in expect.c. */
#pragma once

#include "conformance/checker/fate.h"
#include "conformance/expect/expect.h"

struct expectations {
    const struct journal *journal;
    int64_t began;    /* the journal's last entry when the context was made */
    int64_t *checked; /* for each row, the last entry that an earlier check of it covered */
    struct checker *checker;
    json_t *summaries;      /* by name, each {seq, summary}: see probe_summary() */
    GHashTable *foreseen;   /* the keys of outcomes whose fate a check has seen */
    enum standard standard; /* the last one expected, or else the default */
    unsigned standards;     /* a bit for each that was expected */
    const char *evidence;
};

/* One key of one `expect`. */
struct probe {
    struct step_context *context;
    const struct node *pattern;
    int64_t after; /* only later entries count */
    GString *why;  /* gains lines on a mismatch; NULL while only trying */
    GStrvBuilder
        *mismatches; /* if set, probe_match() adds each one here and holds, so that the test goes on */
};

typedef bool probe_test(const struct probe *probe);
typedef void probe_remember(const struct probe *probe);
typedef bool probe_check(struct rehearsal *rehearsal, const struct node *pattern, GError **error);

/* A new array of the entries of one kind that count for the probe. */
json_t *probe_entries(const struct probe *probe, const char *kind);

/* Adds one entry, which it may keep or change, to a summary. */
typedef void summarizer(json_t *summary, json_t *entry);

/* An object that `add` has been given every entry of these kinds for, each just once however often it is
 * asked, so that a check after every event stays linear. `kinds` ends with NULL, and its first and `add` name
 * the summary. Borrowed. */
json_t *probe_summary(const struct probe *probe, const char *const *kinds, summarizer *add);

/* The object or array under `key`, which `make` makes if there is none. Borrowed. */
json_t *summary_part(json_t *summary, const char *key, json_t *(*make)(void));

/* Matches and, on a mismatch, says under `label` (which may be NULL) what differs. Takes `actual`. */
bool probe_match(const struct probe *probe, const char *label, const struct node *pattern, json_t *actual);

/* pattern.c */
bool pattern_has_keys(const struct node *pattern); /* of its own, and not only operators */
bool pattern_is_operator(const struct node *key);
bool pattern_holds_data(const char *key); /* what stands under it is users' data, whose types matter */

/* Each refuses what could not fail, or could not hold. The first is for a pattern of a count, or of a list.
 */
bool pattern_check_amount(const struct node *pattern, bool is_list, GError **error);
bool pattern_check_operands(const struct node *pattern, GError **error);

/* A new reference to the pattern with its counts and durations plain. `lists_data` leaves the items of lists.
 */
struct node *pattern_unquote(const struct node *pattern, bool lists_data);

/* vocabulary.c: refuses a name under `$absent` or `$not` that nothing could have. `kind` is that of
 * the entries that the pattern meets. */
enum pattern_items { ITEMS_ENTRIES, ITEMS_BODIES, ITEMS_ROWS };
bool vocabulary_check(const struct rehearsal *rehearsal, const struct node *pattern, enum pattern_items items,
                      const char *kind, GError **error);

/* traffic.c */
extern const struct shape requests_shape, queues_shape;
probe_test test_target, test_messages, test_errors, test_runs, test_mail, test_journal, test_requests,
    test_queues;
probe_check check_journal, check_requests, check_queues;

/* positions.c */
extern const struct shape positions_shape;
probe_test test_positions;
probe_check check_positions;

/* records.c */
extern const struct shape reconciled_shape;
probe_test test_records, test_missing_records, test_rows, test_reconciled, test_baskets;
probe_check check_records, check_rows, check_reconciled;

/* fates.c */
extern const struct shape fates_shape, standard_shape;
probe_test test_fates, test_findings, test_standard;
probe_check check_fates, check_findings;

/* Each notes the bad fates that its check has seen, which then do not fail the scenario at its end. */
probe_remember remember_fates, remember_failed_runs, remember_baskets;

/* Appends lines on what is lost and was not foreseen, which may be why another check has failed. */
void append_unseen_losses(const struct probe *probe);

/* Whether every key of the mapping is among `words`, which ends with NULL. */
bool check_keys(const struct node *map, const char *what, const char *const *words, GError **error);

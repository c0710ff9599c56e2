/* What is wrong with a consumer's behaviour so far, and how much that weighs under a standard. */
#pragma once

#include "conformance/checker/checker.h"

enum standard {
    STANDARD_AT_LEAST_ONCE, /* nothing that is still retained may be lost */
    STANDARD_AT_MOST_ONCE,  /* nothing may arrive twice */
    STANDARD_SKYVVA,        /* only what the adapter's guide documents may be lost */
    STANDARD_COUNT,
};

extern const char *const standard_names[STANDARD_COUNT + 1]; /* ends with NULL */

/* For `--standard`. NULL gives the default; an unknown name is FAIL_INPUT. */
bool standard_parse(const char *name, enum standard *standard, GError **error);

enum finding_kind {
    FINDING_LOST,
    FINDING_DUPLICATED,
    FINDING_REORDERED,
    FINDING_COMMIT_AHEAD,
    FINDING_STALL, /* events are pending: ask when the consumer has had its time */
    FINDING_RETRY_STORM,
    FINDING_LOGIN_STORM,
    FINDING_LEAKED_SUBSCRIPTION,
    FINDING_STALE_REPLAY_ID,
    FINDING_REPLAY_STORM,
    FINDING_COUNT,
};

extern const char *const finding_names[FINDING_COUNT + 1]; /* ends with NULL */

/* Events that suffered the same on one channel share a finding, which tells of the first. */
struct finding {
    enum finding_kind kind;
    bool fails;
    bool warns;      /* with neither, the standard allows it */
    const char *key; /* static, and names the cause: two failures with one key are the same failure */
    int64_t count;   /* of events, or of requests */
    int64_t seq;     /* the entry to look at */
    char *text;
    const char *remedy; /* static advice to an outside consumer, or NULL */
};

/* An array that owns its `struct finding *`, the failing ones first. `now_ms` is the calendar. */
GPtrArray *checker_findings(const struct checker *checker, enum standard standard, int64_t now_ms);

/* Whether none of them fails. `why`, which may be NULL, gains lines for each that does. */
bool checker_meets(const struct checker *checker, enum standard standard, int64_t now_ms, GString *why);

/* Whether anything was owed that was not filtered, without which a standard says nothing. If not, `why`,
 * which may be NULL, gains lines. */
bool checker_has_judged(const struct checker *checker, int64_t now_ms, GString *why);

/* {"kind","verdict":"fail"|"warning"|"allowed","count","seq","text","remedy"?} */
void finding_write_json(const struct finding *finding, GString *out);

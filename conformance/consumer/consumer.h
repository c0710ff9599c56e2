/* Somebody's consumer as a subject of scenarios. */
#pragma once

#include "conformance/checker/finding.h"
#include "conformance/requirements.h"
#include "conformance/subject.h"

/* How often a scenario is run at most, if its trouble does not happen. */
enum { CONSUMER_ATTEMPTS = 3 };

enum consumer_clock { CONSUMER_CLOCK_VIRTUAL, CONSUMER_CLOCK_REAL };
extern const char *const clock_names[]; /* ends with NULL */

/* The keys of a consumer file. */
extern const struct shape consumer_shape;

/* The config of consumer_subject. It owns its members. */
struct consumer {
    struct node *file; /* has passed consumer_shape */
    struct node *org;  /* its own definitions, resolved; or NULL */
    char *folder;      /* where its commands run; NULL is our own folder */
    bool templates;    /* its commands hold `${name}`, as in a file; not so on the command line */
    bool attached;     /* somebody else runs it */
    enum standard standard;
    unsigned features;        /* bit N is enum feature N; 0 until they are known */
    int64_t start_timeout_ms; /* 0 leaves it to the subject */
    int64_t within_ms;
    bool within_is_given; /* by the user, so that it is never stretched */
    enum consumer_clock clock;
    const char *virtual_only; /* static: what cannot do with real time, as in "explore"; or NULL */
    bool slow;                /* a step may take minutes of real time */
    unsigned restarts;        /* how often in a row it may exit for no reason */
    json_t *requirements;

    char *scratch;       /* a folder for this run's files */
    char *trust_store;   /* in it */
    GHashTable *skips;   /* scenario -> why it cannot judge this consumer */
    char *trial_failure; /* why its trial start failed, or NULL */
    char *trial_output;  /* what it printed then */
};
typedef struct consumer Consumer;

/* A consumer from its file, or from a command when `path` is NULL. One that is `attached` needs neither. */
struct consumer *consumer_new(const char *path, char **command, bool attached, GError **error);
void consumer_free(struct consumer *consumer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Consumer, consumer_free)

/* Sets the features from a list such as "pubsub,cdc". */
bool consumer_set_features(struct consumer *consumer, const char *list, GError **error);

/* Sets the clock from its name, or with NULL to virtual. Where that cannot be had, prints why and takes the
 * real one. Call it once the features and the times that the user gives are set. */
bool consumer_choose_clock(struct consumer *consumer, const char *name, GError **error);
/* Prints `why`, unless it is NULL because the user has asked. Fails for a consumer that needs virtual time.
 */
bool consumer_leave_virtual_time(struct consumer *consumer, const char *why, GError **error);

/* Up to how long a recovery is waited for, beyond `within_ms`, while that takes little real time; or 0. */
int64_t consumer_patience_ms(const struct consumer *consumer);

/* The channel that it always subscribes to; NULL if it takes the one that each scenario gives it. */
const char *consumer_channel(const struct consumer *consumer);

/* Whether its events are looked for with `observe`, and not at the target. */
bool consumer_is_observed(const struct consumer *consumer);

/* Refuses a name under `handsOn` that is no field of what the consumer subscribes to. */
struct meta;
bool consumer_check_fields(const struct consumer *consumer, const struct meta *meta, GError **error);

/* Rewrites a scenario for this consumer, or notes in `skips` why it cannot judge it. `number` is different
 * for each scenario of a run. */
bool consumer_adapt(struct consumer *consumer, struct scenario *scenario, unsigned number, GError **error);

/* Starts the consumer once in the world of an adapted scenario, so that one that cannot subscribe fails a
 * whole suite in one wait. Notes that in `trial_failure`, and otherwise gives the transport that it used. For
 * one that is attached, first prints what to configure. One that turns out to run outside its command's
 * processes is moved to the real clock. */
bool consumer_try(struct consumer *consumer, const struct scenario *scenario, struct world *world,
                  enum feature *transport, GError **error);

extern const struct subject_type consumer_subject;

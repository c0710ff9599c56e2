/* The table of steps. A step in a scenario, a call to the control API and a button in the console all end
 * here.
 *
 * Steps are first rehearsed, which has no effect and refuses what is wrong with FAIL_INPUT, and then
 * performed in a context, where whatever goes wrong is FAIL_CHECK or FAIL_HARNESS. */
#pragma once

#include "conformance/names.h"
#include "conformance/subject.h"

enum { STEP_MAX_COUNT = 10000000 }; /* records or events from one step */

/* Where steps are performed: a world, and what earlier steps have left in it. */
struct step_context {
    struct world *world;
    struct subject *subject;
    bool remote; /* the steps come over the network */
    struct names *names;
    struct expectations *expectations;
    GPtrArray *kept; /* nodes that the subject borrows */
    int64_t step_count;
    bool has_waited;     /* the last step was a `wait` */
    int64_t patience_ms; /* see patience.h: for live steps that wait for something */
    int64_t waited_ms;   /* how long the last of them was allowed */
    enum { STEP_NO_TRANSACTION, STEP_TRANSACTION, STEP_LATE_TRANSACTION } transaction;
};

/* One step under way. A step that has to wait says so here, and leaves the waiting to its caller. */
struct act {
    struct step_context *context;
    struct node *args;
    GString *result; /* an open JSON object for the step's keys; NULL if nobody asks */
    int64_t hold_ms; /* the longest wait, in timer time */
    /* Ends the wait early, and must hold at its end. NULL waits the whole time. `error` may be NULL. */
    bool (*ready)(struct act *act, GError **error);
    bool (*then)(struct act *act, GError **error); /* what follows the wait, and may wait again; or NULL */
};

struct rehearsal {
    struct org *org; /* only to be read */
    struct names *names;
    bool remote;                     /* the steps came over the network, so no file is read */
    struct node *live_sender;        /* then, how the sender of `serve` is set up; or NULL */
    const struct scenario *scenario; /* NULL if the steps came over the network */
    bool is_built_in;                /* the scenario is for the built-in sender */
    struct scratch_org *scratch;     /* holds `org` once that is the rehearsal's own */
};

enum step_flag {
    STEP_WRITES = 1 << 0,   /* may be part of a transaction, and fills in its own placeholders */
    STEP_VERBATIM = 1 << 1, /* its placeholders are not the runner's */
    STEP_SUBJECT = 1 << 2,
    STEP_SECRET = 1 << 3, /* its arguments may hold a password, and stay out of the journal */
};

typedef bool step_check(struct rehearsal *rehearsal, const struct node *args, GError **error);
typedef bool step_run(struct act *act, GError **error);

struct step {
    struct shape_key key;
    step_check *check; /* NULL if the shape says it all */
    step_run *run;
    unsigned flags;
};

extern const struct shape step_shape, step_list_shape;

/* The row and the arguments of a node that has passed step_shape. */
const struct step *step_of(const struct node *step);
const struct node *step_args(const struct node *step);
const struct node *transaction_steps(const struct node *args); /* of a `transaction` step, in either form */

/* A new reference to those arguments with their names filled in, unless the step sees to that itself; or
 * NULL. */
struct node *step_fill(const struct node *step, struct names *names, GError **error);

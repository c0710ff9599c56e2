/* What a scenario is run against: the built-in sender, or somebody's consumer. */
#pragma once

#include "conformance/scenario.h"
#include "conformance/world.h"

struct result;
struct step_context;

/* The runner's `restart` is a stop and then a start. */
enum subject_command { SUBJECT_START, SUBJECT_STOP, SUBJECT_KILL, SUBJECT_TRIGGER, SUBJECT_POST };

/* A type's own state begins with this. */
struct subject {
    const struct subject_type *type;
    unsigned attempt; /* at this scenario, from 0 */
};

/* `config` is the type's own, as given to the suite. Members marked optional may be NULL. Any function may
 * fail with FAIL_CHECK, which fails the scenario, or with another kind, which also sets the exit status. */
struct subject_type {
    const char *name;
    int64_t patience_ms; /* the longest wait for `busy` to end, in timer time */

    /* Optional. Checks the scenario's `sender` and `flow`, and its subject steps, before anything runs. */
    bool (*check)(const void *config, const struct scenario *scenario, GError **error);

    /* Optional. Why the scenario cannot be judged for this subject, which the caller frees; or NULL. */
    char *(*skip)(const void *config, const struct scenario *scenario);

    /* Makes the subject, not yet started. The scenario and the world outlive it. */
    struct subject *(*open)(const void *config, const struct scenario *scenario, struct world *world,
                            GError **error);

    /* Begins a command, or does all of it. `args` are the step's, with names filled in; they outlive
     * the subject. */
    bool (*command)(struct subject *subject, enum subject_command command, const struct node *args,
                    GError **error);

    /* Optional. Does a whole step of a scenario in place of step_perform(), which it may call. */
    bool (*perform)(struct subject *subject, struct step_context *context, const struct node *step,
                    GError **error);

    /* Whether the last command is still under way: a start that has neither subscribed nor failed to, a stop
     * that has not finished. Asked after each turn of the loop. */
    bool (*busy)(struct subject *subject);

    /* Optional. Fails if the subject can do no more, so that nothing waits for it in vain. Asked after each
     * turn of the loop while a step waits, and after each step. */
    bool (*healthy)(struct subject *subject, GError **error);

    /* Optional. Called once the steps have ended, well or badly, and before the journal is judged. It may run
     * the loop. */
    bool (*finish)(struct subject *subject, GError **error);

    /* Optional. The last word: it may change anything in a result that the runner has filled in. */
    void (*judge)(struct subject *subject, struct result *result);

    /* Ends the subject at once. It may run the loop. */
    void (*close)(struct subject *subject);
};

/* When a failed scenario is run again with other settings. `all` also reruns commands, and has no limit. */
enum remedy_mode { REMEDIES_NONE, REMEDIES_AUTO, REMEDIES_ALL };

struct builtin_config {
    bool allow_exec;
    enum remedy_mode remedies;
    int64_t *
        work_left; /* or NULL. The run fails once it has journalled so many entries, and takes off its own. */
};

/* The sender of `orgsim send`, inside this process. Its config is a struct builtin_config. */
extern const struct subject_type builtin_subject;

/* Appends {flow, running: [the settings of each channel that runs]} for such a subject that has a sender. */
void builtin_write_status(const struct subject *subject, GString *out);

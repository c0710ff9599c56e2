/* A flow file that has been checked. The interpreter walks its nodes as they are. */
#pragma once

#include "base/node.h"
#include "sender/flow/flow.h"

struct flow_plan {
    struct node *root;
    json_t *iflow_report; /* of the iFlow that `root` was translated from, or NULL */
    const struct node *steps, *on_error;
    const char **processes, **queues; /* their names, ending with NULL */

    /* Noted by the check. Each node is the first of its kind, or NULL. */
    bool acts; /* some step reaches beyond the message */
    const struct node *exec, *mail;
    const struct node *own_url;      /* an `http` step that does not go to the target */
    const struct node *needs_target; /* one that does */
    const struct node *signs_target; /* one that does, with a credential */
    GPtrArray *all_steps;
    GPtrArray *scripts; /* the `groovy` and `xslt` steps */
    json_t *programs;   /* what the script host is told of each */
    GPtrArray *aliases; /* every scalar that names a credential */
};

/* NULL if there is none. */
const struct node *plan_process(const struct flow_plan *plan, const char *name);

const struct node *process_steps(const struct node *process);
const struct node *process_on_error(const struct node *process);

/* For the checks of steps. */
bool plan_check_steps(struct flow_plan *plan, const struct node *steps, GError **error);
bool plan_check_call(struct flow_plan *plan, const struct node *name, GError **error);
bool plan_check_enqueue(struct flow_plan *plan, const struct node *name, GError **error);
void plan_note_alias(struct flow_plan *plan, const struct node *alias); /* takes NULL */

/* Fails at the first step that needs something which `env` lacks. */
bool plan_check_env(const struct flow_plan *plan, const struct flow_env *env, GError **error);

/* The folder of the file that holds `node`. The caller frees it. */
char *plan_folder_of(const struct node *node);

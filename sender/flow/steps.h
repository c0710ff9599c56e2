/* The table of a flow's steps. Checking, running and the reference page all come from it. */
#pragma once

#include "base/shape.h"
#include "sender/flow/plan.h"
#include "sender/flow/run.h"

/* Checks what the step's shape cannot, and notes in the plan what the step needs. */
typedef bool step_check(struct flow_plan *plan, const struct node *arguments, GError **error);
typedef void step_take(struct flow_run *run, const struct node *arguments);

struct step_kind {
    struct shape_key key;
    step_check *check; /* may be NULL */
    step_take *take;
    bool acts; /* it reaches beyond the message, so the message must be on disk first */
};

/* A list of steps. */
extern const struct shape flow_steps_shape;

const struct step_kind *step_kind_of(const struct node *step);

/* The steps that have a file of their own. */
extern const struct shape http_step_shape, salesforce_step_shape, skyvva_step_shape;
extern const struct screen flow_receiver_screen; /* that of the `skyvva` step */
step_check http_step_check, salesforce_step_check;
step_take http_step_take, salesforce_step_take, skyvva_step_take;

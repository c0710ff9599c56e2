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
extern const struct shape set_shape;

const struct step_kind *step_kind_of(const struct node *step);

/* Whether the step hands something to a receiver or a queue, as opposed to only asking. */
bool step_sends(const struct node *step);

#define XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"

/* The steps that have a file of their own. */
extern const struct shape http_step_shape, salesforce_step_shape, skyvva_step_shape;
extern const struct screen flow_receiver_screen; /* that of the `skyvva` step */
step_check http_step_check, salesforce_step_check;
step_take http_step_take, salesforce_step_take, skyvva_step_take;
bool http_step_sends(const struct node *arguments);

extern const struct shape split_shape, multicast_shape, repeat_shape;
step_check split_check, multicast_check, repeat_check;
step_take split_take, multicast_take, repeat_take;

extern const struct shape xml_to_json_shape, json_to_xml_shape;
step_check filter_check;
step_take xml_to_json_take, json_to_xml_take, base64_take, filter_take;

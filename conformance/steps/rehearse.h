/* Checks steps before any of them runs: objects, fields, channels, names and types. A `define` is tried on a
 * scratch org, so that later steps are checked against what it leaves. */
#pragma once

#include "conformance/step.h"

/* Checks the org and the steps of each scenario that `subject` does not skip and, through `subject`, its
 * sender and flow. What the org warns of is added to `warnings`, as by evidence_gather_warnings(). */
bool rehearse_scenarios(const GPtrArray *scenarios, const struct subject_type *subject, const void *config,
                        json_t *warnings, GError **error);

/* The same for the built-in sender, also warning of a channel or managed subscription that the org lacks. */
bool rehearse_for_check(const GPtrArray *scenarios, const struct builtin_config *config, json_t *warnings,
                        GError **error);

/* Checks a list of steps that came over the network for a running org, their shape included. */
bool rehearse_remote(struct step_context *context, const struct node *steps, GError **error);

/* Whether an org can be made from a resolved definition. */
bool rehearse_org(const struct node *definition, json_t *warnings, GError **error);

/* For the steps' own checks: one step inside another, and a change to the org. */
bool rehearse_step(struct rehearsal *rehearsal, const struct node *step, GError **error);
bool rehearse_define(struct rehearsal *rehearsal, const struct node *changes, GError **error);

/* An integration flow that was exported from SAP Cloud Integration, translated into the steps of a flow file.
 * Nothing here runs a message: there is one engine, in sender/flow. */
#pragma once

#include "base/shape.h"
#include "sender/flow_file.h"

struct iflow {
    struct node *flow;   /* as a flow file would have it; whole only if iflow_check_whole() says so */
    struct node *sender; /* the settings of its sender channel, in our spelling */
    bool has_adapter;    /* that channel is Salesforce's, and not an `https` one that stands in for another */
    /* What `check --json` prints: `name`, `steps`, `unsupported`, `missing`, `notUnderstood` and `notes`. */
    json_t *report;
};
typedef struct iflow Iflow; /* for g_autoptr(Iflow) */

/* Whether a path is that of a zip file, or of a folder that an export was unpacked into. */
bool iflow_is_export(const char *path);

/* `flow` is a mapping with the key `iflow`, and perhaps `parameters` and `stubs`. A step that cannot be run
 * is no error here, but a line of the report. */
struct iflow *iflow_translate(const struct node *flow, GError **error);
void iflow_free(struct iflow *iflow);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Iflow, iflow_free)

/* Fails at `at`, naming every step that cannot be run and every script collection that is missing. */
bool iflow_check_whole(const struct iflow *iflow, const struct node *at, GError **error);

/* A new reference to the `sender` of a scenario: the iFlow's settings, with `own` over them. An alias of the
 * iFlow's counts only if `credentials` has it. Both may be NULL. */
struct node *iflow_merge_sender(const struct iflow *iflow, const struct node *own,
                                const struct node *credentials, GError **error);

/* What the files of this folder share. */
#pragma once

#include "sim/faults/faults.h"

struct faults {
    struct part_env env;
    struct fault_listeners listeners;
    GPtrArray *all;   /* every fault ever armed, so that an effect outlives its last firing */
    GPtrArray *armed; /* those that can still fire, oldest first */
    GQueue watches;
    GQueue http_gates;
    GQueue rpc_gates;
};

/* Reads the effect of a `fault` step whose shape has been checked. Clear it afterwards, even on failure. */
bool effect_read(struct effect *effect, enum fault_point point, const struct node *args, GError **error);
void effect_clear(struct effect *effect);

/* The faults that a `heal` step means. */
struct fault_choice {
    enum fault_point point; /* POINT_COUNT stands for any */
    unsigned number;        /* 0 stands for any */
};

/* Whether there is an effect, and its fault is among those chosen. */
bool effect_is_chosen(const struct effect *effect, struct fault_choice choice);

/* Whether the step says `cut: refuse`. */
bool effect_refuses(const struct node *args);

/* Adds `effect` and `text` to a journal entry. */
void effect_journal(GString *entry, const struct effect *effect, const struct node *args);

extern const struct shape effect_shape;

/* Whether the request fits a fault's `when`. */
bool fault_context_matches(const struct fault_context *context, const struct node *when);

void http_gates_cut_all(struct faults *faults);
void rpc_gates_cut_all(struct faults *faults);

/* Ends, as soon as the loop runs, the delays and silences of the chosen faults. */
void http_gates_release(struct faults *faults, struct fault_choice choice);
void rpc_gates_release(struct faults *faults, struct fault_choice choice);

/* Counts each call that is delayed or silenced in `holds`, which is indexed by the fault's number. */
void http_gates_count_held(const struct faults *faults, unsigned *holds);
void rpc_gates_count_held(const struct faults *faults, unsigned *holds);

/* Crash points: see tracer_link_set_crash_point. */
#pragma once

#include "tracer/tree.h"

struct crash {
    unsigned points_left; /* 0 when no crash is planned */
    unsigned owner_reads; /* at the time it was planned */
};

void crash_plan(struct crash *crash, struct tree *tree, unsigned point);

/* The thread has stopped at the start of a call. Kills the tree if that is the planned point. */
void crash_on_call(struct crash *crash, struct thread *thread);

/* The tree's clocks, and the vDSO through which its processes read them without stopping. */
#pragma once

#include "tracer/tree.h"

#include <time.h>

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

/* The vDSO reads the machine's clocks with this as a third argument, which the filter lets through. */
#define CLOCKS_PASSWORD 0x6f726773

/* A time on one of the tree's clocks. */
struct timespec clocks_timespec(int64_t ns);
/* Returns false for a time that the kernel would refuse. One that is centuries away is cut short. */
bool clocks_ns(struct timespec time, int64_t *ns);

/* Whether the clock is one that moves with the offsets, unlike those of CPU time. */
bool clocks_is_moved(clockid_t clock);
int64_t clocks_offset_ns(const struct tree *tree, clockid_t clock);
int64_t clocks_now_ns(const struct tree *tree, clockid_t clock);

/* When a deadline comes on the tree's monotonic clock, unless the calendar is moved before that. */
int64_t clocks_monotonic_ns(const struct tree *tree, struct deadline deadline);
int64_t clocks_left_ns(const struct tree *tree, struct deadline deadline);
struct deadline clocks_after(const struct tree *tree, int64_t ns);

/* Replaces the vDSO of a process that has just been loaded or forked. Returns false if it cannot. */
bool clocks_install(struct tracee *process);
/* Brings its vDSO up to date with the tree's offsets. */
void clocks_update(const struct tracee *process);
/* Where its memory holds a timespec that never comes. */
uint64_t clocks_forever(const struct tracee *process);

/* Handlers for programs that ask the kernel for the time, and not the vDSO. */
void clocks_on_clock_gettime(struct thread *thread);
void clocks_on_gettimeofday(struct thread *thread);
void clocks_on_time(struct thread *thread);

/* What a tree of processes is doing, as the kernel's scheduler sees it. It lets a step wait for a consumer to
 * finish its work however busy the machine is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct activity {
    bool working;       /* some thread is running, is ready to run or waits for a disk */
    int64_t used_us;    /* the processor time of all the threads that are alive */
    int64_t delayed_us; /* the longest that any one of them has waited for a processor, in all */
};

/* The activity of a process and its descendants. It is all zeros once they have gone. */
struct activity activity_read(pid_t root);

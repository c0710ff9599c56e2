#include "tracer/waits.h"

#include "tracer/clocks.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/time.h>

/* The results with which the kernel marks a call that a signal has interrupted. */
enum { ERESTARTSYS = 512, ERESTART_RESTARTBLOCK = 516 };

/* Threads with which a runtime looks after itself, many times a second, and which no program can observe.
 * A jump may pass their deadlines. Other short waits are all kept, since a program may measure a pause by
 * counting them. */
static const char *const housekeepers[] = {
    "VM Periodic Tas",
    "VM Thread",
    "Monitor Deflati",
    "Service Thread",
    "Sweeper thread",
    "C1 CompilerThre",
    "C2 CompilerThre",
    "G1 Service",
    "G1 Refine#0",
    "G1 Young RemSet",
    NULL,
};

/* A housekeeper waits for less than this only in the middle of a job, such as ending the process. */
#define SHORTEST_TICK_NS (20 * NS_PER_MS)

bool waits_futex_clock(const struct system_call *call, clockid_t *clock)
{
    *clock = call->args[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return ((int)call->args[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
}

bool waits_sleep_clock(const struct system_call *call, clockid_t *clock)
{
    *clock = (clockid_t)call->args[0];
    return call->args[1] & TIMER_ABSTIME;
}

bool waits_calendar_clock(const struct system_call *call, clockid_t *clock)
{
    *clock = CLOCK_REALTIME;
    return true;
}

static bool read_timeout(const struct thread *thread, const struct timeout *timeout, int64_t *ns)
{
    uint64_t arg = thread->call.args[timeout->arg];
    struct timespec time;
    if (timeout->form == TIMEOUT_MS) {
        *ns = (int)arg * NS_PER_MS;
        return true;
    }
    if (!tracee_read(thread->process, arg, &time, sizeof time))
        return false;
    if (timeout->form == TIMEOUT_TIMEVAL && time.tv_nsec >= 0)
        time = (struct timespec){MIN(time.tv_sec, INT_MAX) + time.tv_nsec / G_USEC_PER_SEC,
                                 time.tv_nsec % G_USEC_PER_SEC * 1000};
    return clocks_ns(time, ns);
}

static void write_time_left(const struct thread *thread, int64_t left_ns)
{
    const struct wait *wait = &thread->wait;
    struct timespec left = clocks_timespec(MAX(left_ns, 0));
    if (wait->timeout->form == TIMEOUT_TIMEVAL)
        left.tv_nsec /= 1000;
    tracee_write(thread->process, wait->call.args[wait->timeout->left_arg], &left, sizeof left);
}

/* An interrupted select leaves its sets as they were given, and one that times out leaves them empty. */
static void empty_sets(const struct thread *thread)
{
    const struct system_call *call = &thread->wait.call;
    size_t size = ((size_t)(int)call->args[0] + 63) / 64 * 8;
    g_autofree void *zeros = g_malloc0(size);
    for (int set = 1; set <= 3; set++)
        tracee_write(thread->process, call->args[set], zeros, size);
}

bool waits_is_under_way(const struct thread *thread)
{
    return thread->wait.state == WAIT_ASLEEP || thread->wait.state == WAIT_DUE;
}

void waits_end(struct thread *thread, int64_t result)
{
    struct wait *wait = &thread->wait;
    const struct timeout *timeout = wait->timeout;
    bool interrupted = result == -EINTR || (result <= -ERESTARTSYS && result >= -ERESTART_RESTARTBLOCK);
    bool timed_out = interrupted && wait->state == WAIT_DUE;
    bool is_sleep = wait->call.number == SYS_nanosleep || wait->call.number == SYS_clock_nanosleep;
    bool tells_time_left = !is_sleep || (interrupted && !timed_out);

    if (wait->absolute)
        thread_set_arg(thread, timeout->arg, wait->call.args[timeout->arg]);
    else if (timeout->left_arg && tells_time_left)
        write_time_left(thread, clocks_left_ns(thread->process->tree, wait->deadline));
    if (timed_out && (wait->call.number == SYS_select || wait->call.number == SYS_pselect6))
        empty_sets(thread);
    if (timed_out)
        thread_set_result(thread, timeout->result);
    wait->state = result == -ERESTART_RESTARTBLOCK && !timed_out ? WAIT_SUSPENDED : WAIT_NONE;
}

static void begin(struct thread *thread, const struct timeout *timeout, struct deadline deadline,
                  bool absolute)
{
    if (thread->role == ROLE_UNKNOWN) {
        char name[THREAD_NAME_BYTES];
        thread_name(thread, name);
        thread->role = g_strv_contains(housekeepers, name) ? ROLE_HOUSEKEEPER : ROLE_PROGRAM;
    }
    bool is_tick = thread->role == ROLE_HOUSEKEEPER &&
                   clocks_left_ns(thread->process->tree, deadline) > SHORTEST_TICK_NS;
    thread->wait = (struct wait){.state = WAIT_ASLEEP,
                                 .call = thread->call,
                                 .timeout = timeout,
                                 .deadline = deadline,
                                 .absolute = absolute,
                                 .may_be_passed = is_tick};
}

void waits_begin(struct thread *thread, const struct timeout *timeout)
{
    clockid_t clock = CLOCK_MONOTONIC;
    int64_t ns;
    bool absolute = timeout->is_absolute && timeout->is_absolute(&thread->call, &clock);
    if (!clocks_is_moved(clock) || !read_timeout(thread, timeout, &ns) || ns == 0)
        return;
    begin(thread, timeout, absolute ? (struct deadline){clock, ns} : clocks_after(thread->process->tree, ns),
          absolute);
    /* The kernel would take that time for one on its own clock, which may be ahead of the tree's. */
    if (absolute)
        thread_set_arg(thread, timeout->arg, clocks_forever(thread->process));
}

void waits_begin_on_socket(struct thread *thread, int64_t timeout_ns)
{
    static const struct timeout timeout = {.result = -EAGAIN};
    begin(thread, &timeout, clocks_after(thread->process->tree, timeout_ns), false);
}

void waits_on_restart(struct thread *thread)
{
    struct wait *wait = &thread->wait;
    if (wait->state != WAIT_SUSPENDED ||
        memcmp(wait->call.args, thread->call.args, sizeof wait->call.args) != 0)
        return;
    wait->state = WAIT_ASLEEP;
}

void waits_expire(struct tree *tree, int64_t *next_ns, int64_t *binding_ns)
{
    int64_t now_ns = clocks_now_ns(tree, CLOCK_MONOTONIC);
    TREE_FOREACH (tree->threads, struct thread, thread) {
        struct wait *wait = &thread->wait;
        if (!waits_is_under_way(thread))
            continue;
        int64_t due_ns = clocks_monotonic_ns(tree, wait->deadline);
        if (!wait->may_be_passed)
            *binding_ns = MIN(*binding_ns, due_ns);
        if (due_ns > now_ns) {
            *next_ns = MIN(*next_ns, due_ns);
        } else if (wait->state == WAIT_ASLEEP) {
            wait->state = WAIT_DUE;
            ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0);
        }
    }
}
